"""Running the lanes of a plan side by side, until one proves the answer or the time is up."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from time import monotonic

from votary.runner.capacity import memory_share
from votary.runner.limits import Limits
from votary.runner.output import Printed
from votary.selection.plans import Plan, Turn
from votary.solvers.cpsat_workers import own_workers
from votary.solvers.events import Bound, Solution
from votary.solvers.outcome import Outcome
from votary.solvers.search import UnusableInstanceError
from votary.solving.best_known import BestKnown
from votary.solving.interrupts import uninterrupted
from votary.solving.portfolio import Portfolio
from votary.solving.result import Assignment, Result, standing
from votary.solving.solvable import Handle, Held, RunOrder, Solvable

LONGEST_RUN = 365 * 86_400.0

# The seconds for which one round waits on its searches, and the most that it spends reading one.
_ROUND = 0.04
# The time that checking and showing every solution may take: some seconds, and then a share.
_FREE_SHOWING, _SHOWING_SHARE = 0.5, 0.1
_FAULTS = (ValueError, OSError, ImportError)


@dataclass(frozen=True, kw_only=True)
class Terms:
    """What the caller asked for; see `votary.solve`. ``keeps_to_cores`` if it named them."""

    started: float
    deadline: float
    cores: int
    keeps_to_cores: bool = False
    seed: int = 0
    gap: float | None = None
    on_solution: Callable[[Result], object] | None = None
    log: Callable[[str], object] | None = None


@dataclass
class _Track:
    """A lane under way."""

    cores: int
    turns: list[Turn]
    algorithms: tuple[str, ...] = ()
    search: Handle | None = None
    since: float = 0.0
    news: list[object] = field(default_factory=list)
    held: Held | None = None


class Execution:
    """The runs on one instance."""

    def __init__(self, source: Solvable, terms: Terms) -> None:
        self.source, self.terms = source, terms
        self.known = BestKnown(terms.started, terms.gap)
        self._tracks: list[_Track] = []
        self._portfolio, self._end, self._fills = Portfolio({}, 1), 0.0, False
        self._is_stopped, self._showing = False, 0.0

    @property
    def left(self) -> float:
        """The seconds that are left, or none once there is no reason to go on."""
        is_over = self._is_stopped or self.known.solved
        return 0.0 if is_over else max(self.terms.deadline - monotonic(), 0.0)

    def follow(self, portfolio: Portfolio, plan: Plan, seconds: float, fill: bool = True) -> None:
        """Run a plan. Each turn gets its share of the time that is really left when it comes.

        With ``fill``, others of the portfolio stand in for a lane whose last turn fails.
        """
        self._portfolio, self._end = portfolio, monotonic() + min(seconds, self.left)
        self._tracks = [_Track(lane.cores, list(lane.turns)) for lane in plan]
        self._fills = fill
        for track in self._tracks:
            self._start_next(track)
        self._attend()

    def stop(self) -> None:
        """End the searches, and take what they have found."""
        self._stop_searches()
        self._attend()

    def close(self) -> None:
        """Kill whatever still runs."""
        for track in self._tracks:
            if track.search:
                track.search.close()

    def _attend(self) -> None:
        while live := [track for track in self._tracks if track.search]:
            for track in live:
                if search := track.search:
                    self._listen(track, search, _ROUND / len(live))
                    self._take_news(track)
                    if search is track.search and search.done:
                        self._finish(track, search)
                        self._start_next(track)

    def _start_next(self, track: _Track) -> None:
        while (
            track.turns
            and not track.search
            and (left := min(self._end - monotonic(), self.left)) > 0
        ):
            seconds = left * (track.turns[0].share / sum(turn.share for turn in track.turns))
            names = track.turns.pop(0).algorithms
            track.algorithms = tuple(x for x in names if x not in self.known.failures)
            track.since, track.held = monotonic(), None
            if not track.algorithms:
                self._find_stand_in(track)
                continue
            try:
                track.search = self.source.start(self._order(track, min(seconds, LONGEST_RUN)))
            except TimeoutError:
                raise
            except _FAULTS as error:
                if isinstance(error, UnusableInstanceError) and error.status == "timeout":
                    self.known.add_cut_short(track.algorithms[0], monotonic() - track.since)
                else:
                    self._fail(track, error)

    def _order(self, track: _Track, seconds: float) -> RunOrder:
        terms, portfolio, lanes = self.terms, self._portfolio, len(self._tracks)
        names, is_crowded = track.algorithms, lanes > 1
        cores = track.cores if names[0] in portfolio.kinds else min(track.cores, portfolio.cores)
        if terms.log:
            terms.log(f"Votary starts {' with '.join(names)}; cores: {cores}")
        memory = memory_share(lanes) if is_crowded else None
        configuration = portfolio.arranged(names, cores, terms.keeps_to_cores or is_crowded)
        would_spill = terms.keeps_to_cores and own_workers(configuration.parameters) > cores
        return RunOrder(
            configuration,
            Limits(seconds, memory, "wall", cores, pinned=is_crowded or would_spill),
            terms.seed,
            terms.gap,
            live=bool(terms.on_solution or terms.log),
            verbose=bool(terms.log),
            best=self.known.best,
        )

    def _listen(self, track: _Track, search: Handle, timeout: float) -> None:
        try:
            with uninterrupted():
                track.news += search.poll(timeout)
                enough = monotonic() + _ROUND
                while not search.done and monotonic() < enough and (more := search.poll(0)):
                    track.news += more
        except OSError as error:
            search.close()
            track.search = None
            self._fail(track, error)
            self._start_next(track)

    def _take_news(self, track: _Track) -> None:
        news, track.news, name = track.news, [], track.algorithms[0]
        solutions = [x for x in news if isinstance(x, Held) or (isinstance(x, Solution) and x.text)]
        track.held = next((x for x in reversed(solutions) if isinstance(x, Held)), track.held)
        for event in news:
            match event:
                case Printed(text=text) if self.terms.log:
                    self.terms.log(text.removesuffix("\n"))
                # Other solvers may print a bound with the other sign, until their run is judged.
                case Bound(value=value) if name in self._portfolio.kinds:
                    self.known.add_bound(name, value)
                case Held(_, objective, found) | Solution(_, objective, found) if found != "":
                    allowed = _FREE_SHOWING + _SHOWING_SHARE * (monotonic() - self.terms.started)
                    if self.terms.on_solution and (
                        event is solutions[-1] or self._showing < allowed
                    ):
                        self._offer(name, event if isinstance(event, Held) else found, objective)

    def _offer(self, name: str, found: Held | str, objective: float | None) -> None:
        before, solution = monotonic(), None
        # A wrong solution is reported when its run is judged.
        with suppress(ValueError):
            solution = self.source.assignment(found, objective, True)
        if solution and solution.objective is not None and self.known.add_solution(name, solution):
            self._announce()
        self._showing += monotonic() - before

    def _finish(self, track: _Track, search: Handle) -> None:
        name, is_better = track.algorithms[0], False
        try:
            outcome = search.outcome()
            last = self._last_solution(track, outcome)
            is_better = bool(last and self.known.add_solution(name, last))
            self.known.add_run(name, outcome, last, monotonic() - track.since)
        except _FAULTS as error:
            self._fail(track, error)
        track.search = None
        if self.known.solved:
            self._abandon_searches()
        if is_better:
            self._announce()

    def _last_solution(self, track: _Track, outcome: Outcome) -> Assignment | None:
        status = standing(outcome)
        if status == "failed":
            self.source.explain_failure()
            raise ValueError(f"{outcome.cause or 'out of memory'}: {outcome.complaint}")
        if status not in ("optimal", "satisfiable", "feasible"):
            return None
        return self.source.assignment(track.held or outcome.solution, outcome.objective, False)

    def _announce(self) -> None:
        if self.terms.on_solution:
            self.source.show(result := self.known.result())
            if self.terms.on_solution(result) is True:
                self._stop_searches()

    def _fail(self, track: _Track, error: Exception) -> None:
        self.known.add_failure(track.algorithms, str(error), monotonic() - track.since)
        self._find_stand_in(track)

    def _find_stand_in(self, track: _Track) -> None:
        if track.turns or not self._fills:
            return
        busy: list[Sequence[str]] = [other.algorithms for other in self._tracks if other.search]
        busy += [turn.algorithms for other in self._tracks for turn in other.turns]
        taken = set(self.known.failures).union(*busy)
        if free := [name for name in self._portfolio.configurations if name not in taken]:
            track.turns.append(Turn((free[0],), 1.0))

    def _stop_searches(self) -> None:
        self._is_stopped = True
        for track in self._tracks:
            if track.search:
                track.search.stop()

    def _abandon_searches(self) -> None:
        for track in self._tracks:
            if track.search:
                track.search.close()
                track.search = None
                self.known.add_cut_short(track.algorithms[0], monotonic() - track.since)
