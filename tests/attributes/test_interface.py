import csv
import io
import pickle
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import votary
from votary.attributes import GROUPS, REQUIRES, measure
from votary.cli import main
from votary.instances import InstanceBuilder

CNF = "p cnf 3 2\n1 -2 0\n2 3 0\n"


@pytest.fixture
def small(tmp_path):
    (tmp_path / "small.cnf").write_text(CNF)
    return tmp_path / "small.cnf"


def test_only_the_groups_that_the_names_need_are_run(small):
    found = measure(small, names=["clustering_coefficient", "variables"])
    assert found.values == {"clustering_coefficient": 0, "variables": 3}
    assert list(found.costs) == ["read", "size", "graph", "clustering"]
    assert pickle.loads(pickle.dumps(found)) == found
    assert votary.features(small, names=[]) == {}


def test_each_group_gives_alone_what_it_gives_among_all(small):
    everything = votary.features(small)
    assert list(everything) == [name for names in GROUPS.values() for name in names]
    for place, (group, names) in enumerate(GROUPS.items()):
        assert votary.features(small, groups=[group]) == {name: everything[name] for name in names}
        assert set(REQUIRES[group]) <= set(list(GROUPS)[:place])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"names": ["Edge density"]}, "did you mean 'edge_density'"),
        ({"groups": ["everything"]}, "choose from read, size"),
        ({"n_jobs": 0}, "n_jobs must be"),
    ],
)
def test_a_wrong_argument_is_named(small, options, message):
    with pytest.raises(ValueError, match=message):
        votary.features(small, **options)


def test_values_depend_on_the_seed_but_not_on_the_threads():
    rng, builder = random.Random(0), InstanceBuilder()
    x = builder.array("x", 2000, range(50))
    for _ in range(3000):
        scope = rng.sample(x, rng.choice([3, 4, 30]))
        builder.linear([rng.randint(-9, 9) for _ in scope], scope, "<=", rng.randint(200, 999))
    builder.circuit(x[:40])
    instance = builder.build()
    first, *others = (votary.features(instance, n_jobs=jobs) for jobs in (1, 2, 5))
    assert others == [first, first]
    reseeded = votary.features(instance, seed=-1, groups="tightness")
    assert reseeded["tightness_mean"] != first["tightness_mean"]


def test_a_time_limit_gives_all_the_values_or_none(small):
    assert votary.features(small, time_limit=600) == votary.features(small)
    with pytest.raises(TimeoutError, match="measuring takes more than 0 s"):
        votary.features(small, time_limit=0)


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
def test_a_small_model_starts_no_thread_and_imports_little():
    pytest.importorskip("ortools")
    script = (
        "import os, sys, votary.attributes; assert 'numpy' not in sys.modules;"
        "from ortools.sat.python import cp_model; m = cp_model.CpModel(); m.new_bool_var('b');"
        "threads = os.listdir('/proc/self/task'); votary.features(m);"
        "assert os.listdir('/proc/self/task') == threads"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_manual_defines_every_attribute():
    manual = (Path(__file__).parents[2] / "docs" / "attributes.md").read_text(encoding="utf-8")
    for name in (name for names in GROUPS.values() for name in names):
        summary = re.sub(r"(?<=_)(min|q1|median|q3|max|mean)$", "*", name)
        spellings = name, summary, name.removeprefix("share_")
        assert any(f"`{spelling}`" in manual for spelling in spellings), name


def test_the_command_goes_on_past_a_bad_file(tmp_path):
    for name, text in [("=a,1.cnf", CNF), ("bad.cnf", "p cnf 1 1\nx 0\n"), ("é.cnf", CNF)]:
        (tmp_path / name).write_text(text)
    result = CliRunner().invoke(main, ["features", str(tmp_path), "missing.xml"])
    rows = list(csv.DictReader(io.StringIO(result.stdout)))
    assert result.exit_code == 1
    assert [row.pop("instance") for row in rows] == ["'=a,1.cnf", "é.cnf"]
    assert {name: float(cell) for name, cell in rows[1].items()} == votary.features(
        tmp_path / "é.cnf"
    )
    bad, missing = result.stderr.splitlines()
    assert "bad.cnf, line 2" in bad
    assert "missing.xml: No such file" in missing


def test_the_command_prints_only_what_is_asked_for(small):
    arguments = ["features", "--name", "edges", "--group", "overlap", str(small)]
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 0
    assert result.stdout == "instance,edges,multiple_shared_variables\nsmall.cnf,2,0\n"
