"""How much a selector gains on instances that it has not seen."""

from votary.evaluation.estimate import evaluate
from votary.evaluation.figures import Figures
from votary.evaluation.report import Report

__all__ = ["Figures", "Report", "evaluate"]
