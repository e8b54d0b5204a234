"""An algorithm's parameters as text that the user can paste."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

import tomli_w

# The number of workers belongs to the machine; pasting the study's would take cores away.
_WORKERS = ("num_workers", "num_search_workers")


def paste_ready(name: str, definition: Mapping[str, Any]) -> list[str]:
    """Return the lines that set an algorithm's parameters; none if it has no parameters.

    ``definition`` is ``{"preset": ..., "parameters": {...}}``. For CP-SAT the lines are Python for
    a ``CpSolver`` named ``solver``, and for any other preset an entry of ``solvers.toml``.
    """
    parameters = definition.get("parameters") or {}
    if definition.get("preset") == "cpsat":
        return [_cpsat_line(key, value) for key, value in parameters.items() if key not in _WORKERS]
    if not parameters:
        return []
    table = {"preset": definition["preset"], "parameters": parameters}
    return tomli_w.dumps({"solvers": {name: table}}).splitlines()


def _cpsat_line(name: str, value: Any) -> str:
    items = value if isinstance(value, list | tuple) else [value]
    if not _is_name(name) or any(isinstance(x, Mapping) or _is_enum(x) for x in items):
        # CP-SAT's Python interface takes nested messages, and most named values, only from text.
        return f"solver.parameters.merge_text_format({_text_format({name: value})!r})"
    if items is value:
        return f"solver.parameters.{name}.extend({list(items)!a})"
    return f"solver.parameters.{name} = {value!a}"


def _text_format(message: Mapping[str, Any]) -> str:
    return " ".join(
        f"{name} {{ {_text_format(item)} }}"
        if isinstance(item, Mapping)
        else f"{name}: {item if _is_enum(item) else json.dumps(item)}"
        for name, value in message.items()
        for item in (value if isinstance(value, list | tuple) else [value])
    )


def _is_enum(value: Any) -> bool:
    return isinstance(value, str) and _is_name(value) and value.isupper()


def _is_name(text: str) -> bool:
    return text.isascii() and text.isidentifier()
