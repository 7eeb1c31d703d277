"""Which GPUs take which `#if` branch."""

from gpudefs.guards.analysis import analyze, evaluate_condition
from gpudefs.guards.report import Answer, Branch, Finding, Outcome, Report

__all__ = ["Answer", "Branch", "Finding", "Outcome", "Report", "analyze", "evaluate_condition"]
