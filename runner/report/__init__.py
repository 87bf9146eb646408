"""Reports and figures, built from a result folder and the figures its config declares."""

from runner.report.grammar import check_report
from runner.report.page import write_report

__all__ = ["check_report", "write_report"]
