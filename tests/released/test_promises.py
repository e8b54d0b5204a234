"""What a release stored gives the same answers, and the examples of its manual still run."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from released.record import STUDY, ask

RELEASE = Path(__file__).parent / "0.1"
ANSWERS = json.loads((RELEASE / "answers.json").read_text())
PAGES = (RELEASE / "examples.txt").read_text("utf-8").split("\n## ")[1:]


def assert_holds(found, expected, where):
    """Later releases may add fields, but may change none."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(found[key], value, f"{where}, {key}")
    elif isinstance(expected, list):
        for place, pair in enumerate(zip(found, expected, strict=True)):
            assert_holds(*pair, f"{where}[{place}]")
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=1e-12, nan_ok=True), where
    else:
        assert found == expected, where


@pytest.mark.parametrize(
    "name",
    # The paper's panel holds scikit-learn's models, which its older versions may not open.
    [pytest.param(name, marks=[pytest.mark.slow] * ("paper" in name)) for name in ANSWERS],
)
def test_a_stored_file_gives_the_answers_that_it_gave(name):
    assert_holds(ask(STUDY if name == STUDY.name else RELEASE / name), ANSWERS[name], name)


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.partition("\n")[0])
def test_the_examples_run_unchanged(page, tmp_path):
    examples = re.findall(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    assert examples
    (script := tmp_path / "example.py").write_text("\n".join(examples), "utf-8")
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
