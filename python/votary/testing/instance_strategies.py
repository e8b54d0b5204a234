"""Hypothesis strategies for small constraint instances."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from votary.extras import needs_extra
from votary.instances import Instance, InstanceBuilder

with needs_extra("testing", "Generating instances"):
    from hypothesis import strategies as st

_RELATIONS: dict[Any, Callable[[int, int], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">": operator.gt,
}

# Python's operators mean the same on integers and on terms, so one function serves for both.
_FORMULAS: dict[str, Callable[..., Any]] = {
    "a != b": lambda a, b: a != b,
    "a + 1 < b": lambda a, b: a + 1 < b,
    "|a - b| == 1": lambda a, b: abs(a - b) == 1,
    "a * b <= c": lambda a, b, c: a * b <= c,
    "(a == b) == (c > 0)": lambda a, b, c: (a == b) == (c > 0),
    "a < b or c == d": lambda a, b, c, d: (a < b) | (c == d),
}


@dataclass(frozen=True)
class Constraint:
    """A constraint with its meaning in plain Python.

    Attributes
    ----------
    text : str
        What it says of its arguments.
    arguments : tuple of int
        The index of a variable for each argument. One may occur twice.
    allows : callable
        Whether it allows these values of its arguments.
    state : callable
        Adds it to an `InstanceBuilder`, given a term for each argument.
    """

    text: str
    arguments: tuple[int, ...]
    allows: Callable[[Sequence[int]], bool] = field(repr=False)
    state: Callable[[InstanceBuilder, Sequence[Any]], None] = field(repr=False)


@dataclass(frozen=True)
class Problem:
    """The values of each variable, and constraints that an oracle can test one tuple at a time."""

    domains: tuple[tuple[int, ...], ...]
    constraints: tuple[Constraint, ...]

    def build(self) -> Instance:
        """Make the instance, whose variables are named ``x0``, ``x1`` and so on."""
        builder = InstanceBuilder()
        terms = [builder.variable(f"x{i}", values) for i, values in enumerate(self.domains)]
        for constraint in self.constraints:
            constraint.state(builder, [terms[i] for i in constraint.arguments])
        return builder.build()


def instances(
    *, max_variables: int = 8, max_constraints: int = 8, max_values: int = 4, max_arity: int = 4
) -> st.SearchStrategy[Instance]:
    """Generate instances of tables, clauses, sums, formulas and alldifferent constraints."""
    return problems(
        max_variables=max_variables,
        max_constraints=max_constraints,
        max_values=max_values,
        max_arity=max_arity,
    ).map(Problem.build)


@st.composite
def problems(
    draw: st.DrawFn,
    *,
    max_variables: int = 8,
    max_constraints: int = 8,
    max_values: int = 4,
    max_arity: int = 4,
) -> Problem:
    """Generate what `instances` does, with each constraint's meaning for a test to compare."""
    values = st.integers(-1, max_values)
    holey = st.sets(values, min_size=1, max_size=max_values).map(lambda s: tuple(sorted(s)))
    common = st.sampled_from([tuple(range(max_values)), tuple(range(min(2, max_values)))])
    n = draw(st.integers(1, max_variables))
    domains = draw(st.lists(common | holey, min_size=n, max_size=n))
    kinds = st.sampled_from([_table, _clause, _linear, _all_different, _formula])
    constraints = []
    for _ in range(draw(st.integers(0, max_constraints))):
        arity = draw(st.integers(1, max_arity))
        distinct = st.permutations(range(n)).map(operator.itemgetter(slice(arity)))
        repeating = st.lists(st.integers(0, n - 1), min_size=arity, max_size=arity)
        constraints.append(draw(kinds)(draw, tuple(draw(distinct | repeating)), values))
    return Problem(tuple(domains), tuple(constraints))


_Values = st.SearchStrategy[int]


def _table(draw: st.DrawFn, arguments: tuple[int, ...], values: _Values) -> Constraint:
    cells = values | st.none() if len(arguments) > 1 and draw(st.booleans()) else values
    rows = draw(st.lists(st.tuples(*[cells] * len(arguments)), max_size=8))
    allowed = draw(st.booleans())

    def allows(given: Sequence[int]) -> bool:
        matches = (all(c in (None, v) for c, v in zip(row, given, strict=True)) for row in rows)
        return any(matches) == allowed

    text = f"{'in' if allowed else 'not in'} {rows}"
    return Constraint(text, arguments, allows, lambda b, x: b.table(x, rows, allowed=allowed))


def _clause(draw: st.DrawFn, arguments: tuple[int, ...], _: _Values) -> Constraint:
    wanted = draw(st.tuples(*[st.integers(0, 1)] * len(arguments)))

    def holds(items: Sequence[Any]) -> Any:
        first, *others = map(operator.eq, items, wanted)
        for other in others:
            first = first | other
        return first

    return Constraint(f"one equals {wanted}", arguments, holds, lambda b, x: b.add(holds(x)))


def _linear(draw: st.DrawFn, arguments: tuple[int, ...], values: _Values) -> Constraint:
    factors = draw(st.tuples(*[st.integers(-3, 3)] * len(arguments)))
    relation, bound = draw(st.sampled_from(list(_RELATIONS))), draw(values)
    return Constraint(
        f"weighted by {factors} {relation} {bound}",
        arguments,
        lambda given: _RELATIONS[relation](sum(map(operator.mul, factors, given)), bound),
        lambda builder, terms: builder.linear(factors, terms, relation, bound),
    )


def _all_different(_: st.DrawFn, arguments: tuple[int, ...], __: _Values) -> Constraint:
    return Constraint(
        "all different",
        arguments,
        lambda given: len(set(given)) == len(given),
        lambda builder, terms: builder.all_different(terms),
    )


def _formula(draw: st.DrawFn, arguments: tuple[int, ...], _: _Values) -> Constraint:
    text = draw(st.sampled_from(list(_FORMULAS)))
    formula = _FORMULAS[text]
    arguments = (arguments * 4)[: formula.__code__.co_argcount]
    return Constraint(text, arguments, lambda x: formula(*x), lambda b, x: b.add(formula(*x)))
