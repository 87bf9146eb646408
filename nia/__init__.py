"""Network inference for metabolomics, lipidomics, glycomics and transcriptomics.

    import nia

    result = nia.infer_network("my.csv")
    result.edges

Each name is imported when it is first used, so `import nia` itself takes no time.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nia.analysis import (
        Result,
        analyse_pathways,
        benchmark,
        build_atlas,
        check_robustness,
        check_validity,
        clean_run,
        compare_groups,
        infer_dynamics,
        infer_network,
        plan_study,
        replicate_network,
        score_cohorts,
    )
    from nia.core.dataset import Dataset
    from nia.core.errors import InputError
    from nia.core.network import Network
    from nia.data import read

__version__ = "0.7.0"
__all__ = [
    "Dataset",
    "InputError",
    "Network",
    "Result",
    "analyse_pathways",
    "benchmark",
    "build_atlas",
    "check_robustness",
    "check_validity",
    "clean_run",
    "compare_groups",
    "infer_dynamics",
    "infer_network",
    "plan_study",
    "read",
    "replicate_network",
    "score_cohorts",
]
_HOMES = {
    "Dataset": "core.dataset",
    "InputError": "core.errors",
    "Network": "core.network",
    "read": "data",
}


def __getattr__(name: str) -> object:
    if name in __all__:
        return getattr(import_module(f"nia.{_HOMES.get(name, 'analysis')}"), name)
    try:  # so that nia.infer.Pearson works after a bare `import nia`
        return import_module(f"nia.{name}")
    except ModuleNotFoundError as error:
        if error.name != f"nia.{name}":
            raise
        raise AttributeError(f"module 'nia' has no attribute '{name}'") from None


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
