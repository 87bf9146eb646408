"""The tasks. Each is a function for Python, and a class of its options that YAML names."""

from nia.analysis.atlas import build_atlas
from nia.analysis.benchmarking import Benchmark, benchmark
from nia.analysis.choose import Choose
from nia.analysis.clean import Clean, clean_run
from nia.analysis.compare import Compare, compare_groups
from nia.analysis.dynamics import Dynamics, infer_dynamics
from nia.analysis.infer import Infer, infer_network
from nia.analysis.leaderboard import Leaderboard, score_cohorts
from nia.analysis.pathways import Pathways, analyse_pathways
from nia.analysis.plan import Plan, plan_study
from nia.analysis.replicate import Replicate, replicate_network
from nia.analysis.result import Result
from nia.analysis.robustness import Robustness, check_robustness
from nia.analysis.task import Task
from nia.analysis.validity import Validity, check_validity

__all__ = [
    "Benchmark",
    "Choose",
    "Clean",
    "Compare",
    "Dynamics",
    "Infer",
    "Leaderboard",
    "Pathways",
    "Plan",
    "Replicate",
    "Result",
    "Robustness",
    "Task",
    "Validity",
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
    "replicate_network",
    "score_cohorts",
]
