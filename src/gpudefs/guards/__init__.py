"""Finds the code that breaks for some GPU or release, and which GPUs take which `#if` branch."""

from gpudefs.guards.analysis import analyze, evaluate_condition, macro_values
from gpudefs.guards.checks import KINDS
from gpudefs.guards.report import (
    LEVELS,
    Answer,
    Branch,
    Difference,
    Finding,
    MacroValue,
    Outcome,
    Report,
)

__all__ = [
    "KINDS",
    "LEVELS",
    "Answer",
    "Branch",
    "Difference",
    "Finding",
    "MacroValue",
    "Outcome",
    "Report",
    "analyze",
    "evaluate_condition",
    "macro_values",
]
