"""Gecode's FlatZinc interpreter. Its parameters are its search options, and ``alldifferent``."""

from __future__ import annotations

import re

from votary.runner.launch import find_program
from votary.runner.preset import Job, Kinds, Parameters, Preset, check_options, dashed

_OPTIONS: Kinds = {
    **dict.fromkeys(("f", "nogoods"), bool),
    **dict.fromkeys(("a-d", "c-d", "nogoods-limit", "p", "r", "restart-scale"), int),
    **dict.fromkeys(("decay", "restart-base"), float),
    "alldifferent": ("val", "bounds", "domain"),
    "restart": ("none", "constant", "linear", "luby", "geometric"),
}
_ALLDIFFERENT = re.compile(rb"\bconstraint\s+(?:fzn_)?all_different_int(\s*\([^;()]*\))([^;]*);")
_SATISFY = re.compile(rb"\bsatisfy\s*;")


def _program() -> str:
    return find_program("fzn-gecode", "install Gecode, such as by apt install flatzinc")


def _command(parameters: Parameters, job: Job) -> list[str]:
    options = dict(parameters)
    strength = options.pop("alldifferent", None)

    def as_gecode_reads_it(constraint: re.Match[bytes]) -> bytes:
        annotations = f" :: {strength}".encode() if strength else constraint[2]
        return b"constraint all_different_int" + constraint[1] + annotations + b";"

    path = job.path
    text, changes = _ALLDIFFERENT.subn(as_gecode_reads_it, path.read_bytes())
    if changes:
        path = job.scratch / "gecode.fzn"
        path.write_bytes(text)
    # Without -a, a run that is stopped would never print the best solution that it had found.
    options["a"] = not _SATISFY.search(text)
    return [_program(), "-s", *dashed(options), str(path)]


PRESET = Preset(
    formats=("flatzinc",),
    check=lambda parameters: check_options(parameters, _OPTIONS),
    require=lambda parameters, formats: _program(),
    command=_command,
    patterns={"unsupported": "^Error: (?:Registry|Type error|syntax error|invalid|Gecode::)"},
)
