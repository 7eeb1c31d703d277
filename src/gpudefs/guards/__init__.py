"""Which GPUs take which `#if` branch."""

from gpudefs.guards.analysis import analyze, evaluate_condition
from gpudefs.guards.report import Branch, Finding, Outcome, Report

__all__ = ["Branch", "Finding", "Outcome", "Report", "analyze", "evaluate_condition"]
