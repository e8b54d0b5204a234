"""Reading a scenario from wherever it is kept."""

from __future__ import annotations

import os
from pathlib import Path

from votary.scenario.aslib import read_aslib
from votary.scenario.assembly import Missing
from votary.scenario.table import Scenario


def read_scenario(source: str | os.PathLike[str], *, missing: Missing = "refuse") -> Scenario:
    """Read a study or an ASlib folder."""
    folder = Path(source)
    if (folder / "study.sqlite").exists():
        from votary.runner import Study

        return Study(folder).scenario()
    return read_aslib(folder, missing)
