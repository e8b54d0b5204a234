"""What names tell us, and how messages list them."""

from __future__ import annotations

import re
from collections.abc import Sequence

_WORD = re.compile(r"[^\W\d_]{2,}")
_LETTER = re.compile(r"[^\W\d_]")
_ENDINGS = re.compile(r"(\.(xml|xcsp3?|w?cnf|[dfm]zn|minion|pb|json|gz|bz2|xz|lzma)){1,3}$", re.I)


def infer_families(instances: Sequence[str]) -> list[str]:
    """Return each instance's folder if they lie in several, else the first word of its name."""
    parts = [name.replace("\\", "/").removeprefix("./").rpartition("/") for name in instances]
    if len({folder for folder, _, _ in parts}) > 1:
        return [folder or "." for folder, _, _ in parts]
    stems = (_ENDINGS.sub("", last) for _, _, last in parts)
    words = (_WORD.search(stem) or _LETTER.search(stem) for stem in stems)
    return [word.group() if word else "(unnamed)" for word in words]


def listing(names: Sequence[str], limit: int = 3) -> str:
    """Quote the first few ``names`` for a message, and count the rest."""
    shown = ", ".join(map(repr, names[:limit]))
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit:,} more"
