"""The selector that users hold."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby
from operator import index, itemgetter
from typing import TYPE_CHECKING, Any

from votary.arguments import thread_count
from votary.selection.rows import as_matrix, checked_row, row_getter

if TYPE_CHECKING:
    from votary.scenario import Scenario
    from votary.selection.costs import TieBreak
    from votary.selection.explanation import Explanation
    from votary.selection.fitted import Row, Slices, Trained

PANELS = ("default", "paper", "paper3")

Schedule = list[tuple[str, float]]


class Selector:
    """Picks the algorithm for an instance, by the vote of a panel of cost-aware learners.

    Parameters
    ----------
    panel : "default", "paper", "paper3", or a list or dict of scikit-learn classifiers
        The default estimates each algorithm's cost, and also gives a presolver and schedules.
        The others take a majority vote of classifiers, as in the paper.
    random_state : int or None
        Decides every random draw; None draws a new seed for each fit.
    n_jobs : int or None
        Threads for fitting and for batches; None or -1 is one per core. It changes no result.
    exclude : iterable of str
        Attributes, or groups of them, to leave out.
    tie_break : "name" or "nodes"
        Which of equally fast algorithms a classifier learns as the label: the first by name,
        or the one with most nodes per second.

    Attributes
    ----------
    estimate : dict or None
        What `votary.evaluate` found, as ``Report.summary()`` gives it. It is saved with the model.
    """

    def __init__(
        self,
        panel: str | Sequence[Any] | Mapping[str, Any] = "default",
        *,
        random_state: int | None = 0,
        n_jobs: int | None = None,
        exclude: Iterable[str] = (),
        tie_break: TieBreak = "name",
    ) -> None:
        is_known = panel in PANELS if isinstance(panel, str) else _holds_classifiers(panel)
        if not is_known:
            raise ValueError(f"panel must be one of {PANELS} or a list of classifiers: {panel!r}")
        if tie_break not in ("name", "nodes"):
            raise ValueError(f'tie_break must be "name" or "nodes", not {tie_break!r}')
        thread_count(n_jobs)
        self.panel = panel
        self.random_state = None if random_state is None else index(random_state)
        self.n_jobs = n_jobs
        self.exclude = (exclude,) if isinstance(exclude, str) else tuple(exclude)
        self.tie_break = tie_break
        self.estimate: dict[str, Any] | None = None
        self._state: tuple[Trained, Callable[[Mapping[str, Any]], Row]] | None = None

    def __repr__(self) -> str:
        if self._state is None:
            return f"Selector(panel={self.panel!r})"
        return (
            f"<Selector: {len(self.members)} members choose among {len(self.algorithms)} "
            f"algorithms from {len(self.feature_names)} attributes>"
        )

    def fit(self, scenario: Scenario, *, confirmed: bool = False) -> Selector:
        """Learn from a scenario, and return this selector.

        With ``confirmed``, the scenario holds expected costs whose differences have been tested
        already. The selector then follows them with every attribute, and makes no schedules.
        """
        from votary.selection.training import train

        seed = self.random_state
        seed = int.from_bytes(os.urandom(4), "little") if seed is None else seed % 2**32
        settings = self.panel, seed, self._threads, self.exclude, self.tie_break
        self._adopt(train(scenario, *settings, confirmed))
        self.estimate = None
        return self

    def unfitted(self) -> Selector:
        """Return a new selector with the same settings."""
        return Selector(
            self.panel,
            random_state=self.random_state,
            n_jobs=self.n_jobs,
            exclude=self.exclude,
            tie_break=self.tie_break,
        )

    def keep_to_single_best(self) -> None:
        """Make a fitted default panel measure nothing, and give `single_best` all the time."""
        from votary.selection.training import constant

        if self.panel != "default":
            raise ValueError("only the default panel can be kept to its single best")
        self._adopt(constant(self._fitted))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the selector to one file, which `votary.load` reads without running its code."""
        from votary.selection.storage import save

        save(self, path)

    @property
    def algorithms(self) -> tuple[str, ...]:
        """The algorithms that it chooses among, sorted."""
        return self._fitted.algorithms

    @property
    def single_best(self) -> str:
        """The algorithm that did best in training; or the `default`, if none was clearly better."""
        return self._fitted.single_best

    @property
    def default(self) -> str | None:
        """The algorithm that the user ran before, if the training set named one."""
        return self._fitted.default

    @property
    def cores(self) -> int:
        """The cores that each training run had; 1 if that is not known."""
        return self._fitted.cores

    @property
    def members(self) -> tuple[str, ...]:
        """The names of the panel's members."""
        return self._fitted.members

    @property
    def feature_names(self) -> tuple[str, ...]:
        """The attributes that it needs; empty if measuring does not pay."""
        return tuple(self._fitted.attributes)

    @property
    def feature_groups(self) -> tuple[str, ...]:
        """The groups of attributes that it pays for, with those that they require."""
        return self._fitted.feature_groups

    @property
    def importances(self) -> dict[str, float]:
        """Each attribute's share of what was learned, the largest first."""
        shares = {name: found.importance for name, found in self._fitted.attributes.items()}
        return dict(sorted(shares.items(), key=lambda item: -item[1]))

    @property
    def cutoff(self) -> float | None:
        """The seconds that the training runs were given; None for a quality measure."""
        return self._fitted.cutoff

    @property
    def presets(self) -> Mapping[str, Mapping[str, Any]]:
        """The preset and parameters of each algorithm that has them."""
        return self._fitted.presets

    @property
    def presolve(self) -> Schedule:
        """The ``(algorithm, seconds)`` to run before measuring; may be empty."""
        return self._named(self._fitted.panel.presolve)

    @property
    def has_schedules(self) -> bool:
        """Whether it may share an instance's time among several algorithms."""
        return self._fitted.panel.has_schedules

    def select(self, x: Any) -> str:
        """Return the one algorithm to give all the time to.

        ``x`` is a mapping of attributes, with NaN for what was not measured, or anything that
        `votary.features` measures. If measuring fails, that is logged and the single best returned.
        """
        if type(x) is dict and self._state is not None:
            fitted, row_of = self._state
            try:
                return fitted.algorithms[fitted.panel.pick(row_of(x))]
            except (KeyError, TypeError, ValueError, OverflowError):
                pass  # The careful path below mends the row or names the fault.
        row = self._row(x)
        return self.single_best if row is None else self.algorithms[self._fitted.panel.pick(row)]

    def schedule(self, x: Any, time_left: float | None = None) -> Schedule:
        """Return the ``(algorithm, seconds)`` to run in turn, after `presolve` and measuring.

        The seconds add up to ``time_left``, or else to the cutoff less `presolve`; then the time
        that measuring took comes off the last run. ``x`` is as in `select`.
        """
        share, row = self._in_cutoffs(time_left), self._row(x)
        if row is not None:
            return self._named(self._fitted.panel.schedule(row, share))
        if share is None:
            share = 1 - sum(time for _, time in self._fitted.panel.presolve)
        return self._named([(self.algorithms.index(self.single_best), share)] if share > 0 else [])

    def explain(self, x: Any) -> Explanation:
        """Return the votes on an instance and the attributes behind them; print it to read it."""
        from votary.selection.explanation import explain

        return explain(self._fitted, self._row(x))

    def measure(
        self, source: Any, time_limit: float = math.inf, n_jobs: int | None = None
    ) -> Mapping[str, float]:
        """Return the attributes that the selector needs; the arguments are those of `features`."""
        self.check_can_measure()
        if not self._fitted.attributes:
            return {}
        from votary.attributes import features

        return features(source, names=self.feature_names, time_limit=time_limit, n_jobs=n_jobs)

    def check_can_measure(self) -> None:
        """Raise ValueError unless this release measures the attributes that it was trained on."""
        if not self._fitted.attributes:
            return
        from votary.attributes import GROUPS, VERSION

        known = {name for names in GROUPS.values() for name in names}
        if foreign := [name for name in self.feature_names if name not in known]:
            raise ValueError(
                f"this selector was trained on attributes that Votary does not measure, such as "
                f"{foreign[0]!r}; give their values as a mapping, or to `votary select --features`"
            )
        if self._fitted.feature_version not in (None, VERSION):
            raise ValueError(
                f"this selector was trained on version {self._fitted.feature_version} of the "
                f"attributes, and this release measures version {VERSION}; train it again"
            )

    def select_many(self, table: Any) -> list[str]:
        """Return the pick for each row of a Scenario, DataFrame, matrix or list of mappings.

        A matrix has one column for each of `feature_names`; the others are matched by name.
        """
        picks, _, _ = self._fitted.panel.votes(as_matrix(self.feature_names, table), self._threads)
        return self._names(picks.tolist())

    def member_picks(self, table: Any) -> dict[str, list[str]]:
        """Return what each member alone would pick for each row; see `select_many`."""
        _, picks, _ = self._fitted.panel.votes(as_matrix(self.feature_names, table), self._threads)
        return dict(zip(self.members, map(self._names, picks.T.tolist()), strict=True))

    def schedule_many(
        self, table: Any, time_left: float | Iterable[float] | None = None
    ) -> list[Schedule]:
        """Return the schedule for each row, with one time left or one each; see `select_many`."""
        rows = as_matrix(self.feature_names, table)
        times = list(time_left) if isinstance(time_left, Iterable) else [time_left] * len(rows)
        if len(times) != len(rows):
            raise ValueError(f"there are {len(rows)} rows and {len(times)} times left")
        if not self.feature_names:
            # All rows are alike, and a plan over the whole training set is the slowest kind.
            plans = {time: self.schedule({}, time) for time in set(times)}
            return [plans[time].copy() for time in times]
        shares = [self._in_cutoffs(time) for time in times]
        return list(map(self._named, self._fitted.panel.schedules(rows, shares, self._threads)))

    def solve(self, model: Any, **options: Any) -> Any:
        """Presolve, measure and run the schedule on a model; see `votary.solving.solve_with`."""
        from votary.solving import solve_with

        return solve_with(self, model, **options)

    def configure(self, solver: Any, model: Any) -> Any:
        """Set the chosen parameters on a CP-SAT solver; see `votary.solving.configure`."""
        from votary.solving import configure

        return configure(self, solver, model)

    def _adopt(self, fitted: Trained) -> None:
        # One assignment, so that another thread sees the old fit or the new one.
        self._state = (fitted, row_getter(tuple(fitted.attributes)))

    @property
    def _fitted(self) -> Trained:
        if self._state is None:
            raise ValueError("this Selector is not fitted; call fit(scenario) first")
        return self._state[0]

    @property
    def _threads(self) -> int | None:
        return thread_count(self.n_jobs)

    def _row(self, x: Any) -> Row | None:
        """Return the attributes of ``x`` in order, or None if measuring it failed."""
        if hasattr(x, "keys"):
            return checked_row(self.feature_names, x)
        self.check_can_measure()
        if isinstance(x, str | os.PathLike):
            from votary.instances import files_of

            # A file that is not there is the caller's mistake, which no pick should hide.
            for file in files_of(x):
                file.open("rb").close()
        values = try_measuring(self, lambda: x)
        return None if values is None else checked_row(self.feature_names, values)

    def _in_cutoffs(self, seconds: float | None) -> float | None:
        if self.cutoff is None:
            raise ValueError("a selector for a quality measure has no schedule; use select")
        if seconds is not None and not math.isfinite(seconds):
            raise ValueError(f"time_left must be a finite number of seconds, not {seconds}")
        return None if seconds is None else seconds / self.cutoff

    def _names(self, algorithms: Iterable[int]) -> list[str]:
        return list(map(self.algorithms.__getitem__, algorithms))

    def _named(self, slices: Slices) -> Schedule:
        algorithms, cutoff = self.algorithms, self.cutoff or 0.0
        return [(algorithms[algorithm], time * cutoff) for algorithm, time in slices]


def try_measuring(
    selector: Selector,
    load: Callable[[], Any],
    time_limit: float = math.inf,
    n_jobs: int | None = None,
) -> Mapping[str, float] | None:
    """Measure what ``load`` returns, or log why the single best must serve and return None."""
    try:
        return selector.measure(load(), time_limit, n_jobs) if selector.feature_names else {}
    except (ValueError, OSError, MemoryError) as error:
        import logging

        message = "using the single best, %s, since measuring failed: %s"
        logging.getLogger("votary").warning(message, selector.single_best, error)
        return None


def fixed_schedule(scenario: Scenario) -> Schedule:
    """Return the best schedule that is the same for all instances, and so measures nothing."""
    selector = Selector(exclude=scenario.feature_names).fit(scenario)
    # With no measuring in between, two turns in a row need no restart.
    turns = groupby(selector.presolve + selector.schedule({}), key=itemgetter(0))
    return [(algorithm, sum(seconds for _, seconds in run)) for algorithm, run in turns]


def _holds_classifiers(panel: Any) -> bool:
    members = list(panel.values()) if isinstance(panel, Mapping) else panel
    return (
        isinstance(members, list | tuple)
        and len(members) > 0
        and all(hasattr(member, "fit") and hasattr(member, "predict") for member in members)
    )
