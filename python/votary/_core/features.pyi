import numpy as np
from numpy.typing import NDArray

from votary._core.instances import Instance

VERSION: int

def groups() -> list[tuple[str, list[str], list[str]]]: ...
def measure(
    instance: Instance, groups: list[str], seed: int, threads: int | None
) -> list[tuple[str, list[float], float]]: ...
def primal_edges(instance: Instance, limit: int) -> NDArray[np.uint32]: ...
