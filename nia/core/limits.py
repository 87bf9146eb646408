"""The size past which a features-by-features matrix is refused."""

from nia.core.errors import require

MAX_FEATURES = 10_000
BYTES_PER_CELL = 64  # inference holds about eight such matrices of float64


def check_features(p: int) -> None:
    require(
        p <= MAX_FEATURES,
        f"{p:,} features would need about {BYTES_PER_CELL * p * p / 1e9:,.0f} GB of memory; the "
        f"limit is {MAX_FEATURES:,} features. Keep the most variable ones with "
        "`preprocess.max_features=5000`, or work by gene set with `task=pathways`.",
    )
