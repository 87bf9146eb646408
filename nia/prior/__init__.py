"""Known networks, to guide a cutoff or to score a result: `from_file(data, "known.csv")`."""

from nia.prior.derived import difference, from_annotation, from_model
from nia.prior.files import from_file, read_network
from nia.prior.igg import from_igg, igg_network

__all__ = [
    "difference",
    "from_annotation",
    "from_file",
    "from_igg",
    "from_model",
    "igg_network",
    "read_network",
]
