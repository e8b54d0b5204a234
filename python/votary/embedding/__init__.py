"""Using a selector inside a solver: from a model or a file to its answer. See docs/embedding.md."""

from votary.embedding.result import Result, Run
from votary.embedding.solving import configure, solve

__all__ = ["Result", "Run", "configure", "solve"]
