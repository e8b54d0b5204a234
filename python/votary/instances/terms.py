"""Expressions over the variables of an instance that is being built."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from typing import NoReturn, SupportsIndex, TypeAlias

Operand: TypeAlias = "Term | SupportsIndex"

_ASSOCIATIVE = {"add", "mul", "and", "or", "xor"}


def _binary(name: str, *, swapped: bool = False) -> Callable[[Term, Operand], Term]:
    def apply(term: Term, other: Operand) -> Term:
        return Term(name, other, term) if swapped else Term(name, term, other)

    return apply


class Term:
    """A variable, or an expression made of variables and integers with Python's operators.

    Comparisons give 0 or 1, and ``&``, ``|``, ``^`` and ``~`` are logical. As in solvers, and
    unlike on Python's integers, ``//`` and ``%`` round towards zero.
    """

    __slots__ = ("_name", "_operands")
    __array_ufunc__ = None  # NumPy's integers then leave the operation to this class.

    def __init__(self, name: str, *operands: Operand) -> None:
        self._name = name
        self._operands: list[Term | str] = [
            operand if isinstance(operand, Term) else written(operand) for operand in operands
        ]

    __add__, __radd__ = _binary("add"), _binary("add", swapped=True)
    __mul__, __rmul__ = _binary("mul"), _binary("mul", swapped=True)
    __floordiv__, __rfloordiv__ = _binary("div"), _binary("div", swapped=True)
    __mod__, __rmod__ = _binary("mod"), _binary("mod", swapped=True)
    __pow__, __rpow__ = _binary("pow"), _binary("pow", swapped=True)
    __and__, __rand__ = _binary("and"), _binary("and", swapped=True)
    __or__, __ror__ = _binary("or"), _binary("or", swapped=True)
    __xor__, __rxor__ = _binary("xor"), _binary("xor", swapped=True)
    __rsub__ = _binary("sub", swapped=True)
    __lt__, __le__, __gt__, __ge__ = _binary("lt"), _binary("le"), _binary("gt"), _binary("ge")

    def __eq__(self, other: Operand) -> Term:  # type: ignore[override]
        return Term("eq", self, other)

    def __ne__(self, other: Operand) -> Term:  # type: ignore[override]
        return Term("ne", self, other)

    def __hash__(self) -> int:
        return id(self)

    def __sub__(self, other: Operand) -> Term:
        # A long run of subtractions becomes one sum, and does not nest.
        return self + Term("neg", other) if self._is_sum() else Term("sub", self, other)

    def __neg__(self) -> Term:
        return Term("neg", self)

    def __abs__(self) -> Term:
        return Term("abs", self)

    def __invert__(self) -> Term:
        return Term("not", self)

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "a term has no truth value yet: write &, | and ~ for and, or and not, "
            "(a < b) & (b < c) for a < b < c, and minimum and maximum for min and max"
        )

    def implies(self, other: Operand) -> Term:
        """State that ``other`` holds if this does."""
        return Term("imp", self, other)

    def is_in(self, values: Iterable[SupportsIndex]) -> Term:
        """State that this takes one of ``values``."""
        if isinstance(values, range) and values.step == 1:
            return (self >= values.start) & (self < values.stop)
        return Term("in", self, Term(f"set({','.join(map(written, values))})"))

    def __repr__(self) -> str:
        """Write it in XCSP3's notation, with no recursion, as ``sum`` nests once per item."""
        pieces: list[str] = []
        pending: list[tuple[Term | str, str]] = [(self, "")]
        while pending:
            term, parent = pending.pop()
            if isinstance(term, str):
                pieces.append(term)
            elif not term._operands:
                pieces.append(term._name)
            else:
                if term._name != parent or parent not in _ASSOCIATIVE:
                    pieces.append(f"{term._name}(")
                    pending.append((")", ""))
                for operand in reversed(term._operands):
                    pending += (operand, term._name), (",", "")
                pending.pop()
        return "".join(pieces)

    def _is_sum(self) -> bool:
        return self._name in {"add", "sub"} and bool(self._operands)


def minimum(items: Iterable[Operand]) -> Term:
    """Make the term for the least of ``items``."""
    return _extremum("min", *items)


def maximum(items: Iterable[Operand]) -> Term:
    """Make the term for the greatest of ``items``."""
    return _extremum("max", *items)


def if_then_else(test: Operand, then: Operand, otherwise: Operand) -> Term:
    """Make the term that is ``then`` where ``test`` holds, and ``otherwise`` elsewhere."""
    return Term("if", test, then, otherwise)


def written(operand: Operand) -> str:
    """Write a term or an integer in XCSP3's notation."""
    return repr(operand) if isinstance(operand, Term) else f"{operator.index(operand):d}"


def _extremum(name: str, *items: Operand) -> Term:
    if not items:
        raise ValueError(f"there is no {name}imum of no items")
    return Term(name, *items)
