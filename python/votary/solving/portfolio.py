"""How to run each of a selector's algorithms, on any number of cores."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from votary.solvers import cpsat_workers
from votary.solvers.configuration import Configuration

if TYPE_CHECKING:
    from votary.selection import Selector
    from votary.solvers.solvers_file import Solvers


class Portfolio:
    """Configurations by name, the best first, with the cores that each was tried on.

    On fewer cores than ``fewest_workers``, CP-SAT's workers take turns on them.
    """

    def __init__(
        self, configurations: Mapping[str, Configuration], cores: int, fewest_workers: int = 1
    ) -> None:
        self.configurations, self.cores = configurations, cores
        self._fewest_workers = fewest_workers
        self._arranged: dict[tuple[tuple[str, ...], int, bool], Configuration] = {}

    @cached_property
    def kinds(self) -> dict[str, str]:
        """CP-SAT's configurations, with what they must have in common to be one search."""
        return {
            name: repr(sorted(cpsat_workers.shared(each.parameters).items()))
            for name, each in self.configurations.items()
            if each.preset == "cpsat"
        }

    def arranged(self, names: tuple[str, ...], cores: int, is_ceiling: bool) -> Configuration:
        """Return the one configuration that runs these algorithms.

        Unless ``cores`` ``is_ceiling``, one that names more workers has them.
        """
        first = self.configurations[names[0]]
        if first.preset != "cpsat":
            return first
        if (key := (names, cores, is_ceiling)) not in self._arranged:
            members = [self.configurations[name].parameters for name in names]
            # The study has already held it to these cores, with the workers that it names.
            if not is_ceiling or cores == self.cores > 1:
                cores = max(cores, cpsat_workers.own_workers(first.parameters))
            cores = max(cores, len(members), self._fewest_workers)
            if members[1:]:
                parameters = cpsat_workers.together(members, self.cores, cores)
            else:
                parameters = cpsat_workers.for_workers(first.parameters, self.cores, cores)
            self._arranged[key] = replace(first, parameters={**parameters, "num_workers": cores})
        return self._arranged[key]


_checked: WeakKeyDictionary[Selector, tuple[object, Portfolio]] = WeakKeyDictionary()


def portfolio_of(selector: Selector, solvers: Solvers | None = None) -> Portfolio:
    """Return how to run the selector's algorithms, or raise if one is not known."""
    if solvers is not None:
        from votary.solvers.solvers_file import read_solvers

        return _portfolio(selector, read_solvers(solvers))
    # Checking presets takes longer than an easy search, so it is done once for each fit.
    presets, portfolio = _checked.get(selector, (None, None))
    if portfolio is None or presets is not selector.presets:
        _checked[selector] = selector.presets, (portfolio := _portfolio(selector, {}))
    return portfolio


def _portfolio(selector: Selector, known: Mapping[str, Configuration]) -> Portfolio:
    configurations = {}
    for name in sorted(selector.algorithms, key=lambda name: name != selector.single_best):
        if name not in known and name not in selector.presets:
            raise ValueError(
                f"the model file does not say how to run {name!r}, which is no preset; "
                "give the solvers.toml that defines it (--solvers, or solvers= in Python)"
            )
        configurations[name] = known.get(name) or Configuration.from_preset(
            name, selector.presets[name]
        )
    return Portfolio(configurations, selector.cores)
