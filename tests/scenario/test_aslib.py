import importlib
from dataclasses import replace

import arff
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import votary
from scenario.asking import answers
from votary.scenario.arff_file import ArffFile
from votary.testing import scenarios

FILES = {
    "description.txt": """
scenario_id: toy
performance_measures: [PAR10, clauses]
maximize: [no, yes]
performance_type: [runtime, solution_quality]
algorithm_cutoff_time: 10
default_steps: probe
feature_steps:
  unused: {provides: [z]}
  probe: {provides: [kind], requires: [read]}
  read: {provides: [size]}
""",
    "algorithm_runs.arff": """@relation runs
@attribute instance_id string
@attribute repetition numeric
@attribute algorithm string
@attribute PAR10 numeric
@attribute clauses numeric
@attribute runstatus {ok, timeout, memout, crash}
@data
% a comment
q, 1, a, 0.1, 3, memout
q, 1, b, 11, 3, ok
'p 1', 1, a, 0, 3, ok
'p 1', 1, b, 1, 3, ok
'p 1', 2, b, 100, 3, timeout
'p 1', 3, b, 3, 3, ok
""",
    "feature_values.arff": """@relation values
@attribute instance_id string
@attribute repetition numeric
@attribute z numeric
@attribute kind {sat, csp}
@attribute size numeric
@data
'p 1',1,0,csp,4
'p 1',2,0,csp,6
q,1,0,?,?
""",
    "feature_costs.arff": """@relation costs
@attribute instance_id string
@attribute repetition numeric
@attribute probe numeric
@attribute read numeric
@data
q,1,?,2
'p 1',1,0.5,0.25
""",
    "feature_runstatus.arff": """@relation status
@attribute instance_id string
@attribute repetition numeric
@attribute read {ok, presolved, unknown}
@attribute probe {ok, presolved, unknown}
@data
q,1,presolved,unknown
'p 1',1,ok,ok
""",
}


@pytest.fixture
def folder(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text, newline="\r\n")
    return tmp_path


def test_the_default_steps_and_the_first_measure_are_read(folder):
    scenario = votary.read_scenario(folder)
    assert scenario.instances == ("p 1", "q")
    assert scenario.scores.tolist() == [[0, 3], [100, 100]]
    assert scenario.feature_groups == {"read": ("size",), "probe": ("kind",)}
    np.testing.assert_array_equal(scenario.features, [[1, 5], [np.nan, np.nan]])
    assert scenario.feature_costs.tolist() == [[0.25, 0.5], [2, 0]]
    assert scenario.presolved.tolist() == [[False, False], [True, False]]


def test_a_step_runs_after_all_that_it_requires(folder):
    text = FILES["description.txt"].replace("[kind], requires: [read]", "[kind]")
    text = text.replace("steps: probe", "steps: [read, probe]")
    (folder / "description.txt").write_text(text.replace("[size]", "[size], requires: probe"))
    assert list(votary.read_scenario(folder).feature_groups) == ["probe", "read"]


def test_steps_that_describe_the_algorithms_are_passed_over(folder):
    text = FILES["description.txt"].replace("steps: probe", "steps: [code, probe]")
    text += "algorithm_feature_steps:\n  code: {provides: [lines]}\n"
    (folder / "description.txt").write_text(text)
    assert votary.read_scenario(folder).feature_names == ("kind", "size")


def test_a_cutoff_that_is_not_stated_is_given_or_shown_by_the_runs(folder, caplog):
    (folder / "description.txt").write_text(FILES["description.txt"].replace(": 10", ": '?'"))
    assert votary.read_scenario(folder, cutoff=10).scores.tolist() == [[0, 3], [100, 100]]
    assert not caplog.text
    assert votary.read_scenario(folder).scores.tolist() == [[0, 3], [110, 11]]
    assert "states no cutoff; the runs show 11 s" in caplog.text


@pytest.mark.parametrize("write", ["write_aslib", "write_csv"])
@given(scenarios(timed=True), st.integers(0, 99))
def test_objectives_the_default_and_the_cores_read_back(tmp_path_factory, write, scenario, seed):
    folder, rng = tmp_path_factory.mktemp("written"), np.random.default_rng(seed)
    shape = scenario.solved.shape
    scenario = replace(
        scenario,
        objectives=rng.choice([np.nan, -3, 0, 1, 7.25, 1e12], shape),
        senses=tuple(rng.choice(["minimize", "maximize", None], shape[0])),
        lateness=rng.choice([np.nan, 0, 0.3, 0.7, 1], shape),
        default=scenario.algorithms[-1],
        cores=8,
    )
    getattr(scenario, write)(folder)
    again = votary.read_scenario(folder)
    np.testing.assert_array_equal(again.scores, scenario.scores)
    assert (again.default, again.cores) == (scenario.default, 8)


def test_objectives_are_not_lost_to_a_lower_cutoff(folder):
    rows = {"instance": ["p", "p"], "solver": ["a", "b"], "objective": [7, 9]}
    runs = rows | {"time": [2.0, 8.0], "status": ["optimal", "optimal"]}
    votary.read_scenario(runs, cutoff=10, maximize=False).write_aslib(folder)
    assert votary.read_scenario(folder, cutoff=9).objectives.tolist() == [[7, 9]]
    (by_times,) = answers(folder, "not those at 5 s", cutoff=5)
    assert (by_times.objectives, by_times.solved.tolist()) == (None, [[True, False]])


def test_a_written_step_that_gave_nothing_is_not_ok(folder):
    votary.read_scenario(folder).write_aslib(folder)
    statuses = arff.loads((folder / "feature_runstatus.arff").read_text())["data"]
    assert statuses == [["p 1", 1, "ok", "ok"], ["q", 1, "presolved", "other"]]
    assert "algorithm_cutoff_time: 10\n" in (folder / "description.txt").read_text()


def test_another_measure_can_be_chosen(folder):
    scenario = votary.read_scenario(folder, measure="clauses")
    assert (scenario.cutoff, scenario.maximize) == (None, True)
    np.testing.assert_array_equal(scenario.performance, [[3, 3], [np.nan, 3]])
    with pytest.raises(ValueError, match="no measure 'speed', only 'PAR10', 'clauses'"):
        votary.read_scenario(folder, measure="speed")


def test_the_cutoff_can_be_lowered_but_not_raised(folder):
    assert votary.read_scenario(folder, cutoff=2).scores.tolist() == [[0, 20], [20, 20]]
    with pytest.raises(ValueError, match="cannot be above"):
        votary.read_scenario(folder, cutoff=20)


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("description.txt", "default_steps: probe", "", "'default_steps' is missing"),
        ("description.txt", "time: 10", "time: long", "description.txt: .*'long'"),
        ("description.txt", "[no, yes]", "[no, yes", "description.txt: not an ASlib"),
        ("description.txt", "[size]", "[sizes]", "feature_values.arff: .*no column 'sizes'"),
        ("algorithm_runs.arff", "q, 1, b, 11, 3, ok\n", "", "no run of 'b' on 'q'"),
        ("algorithm_runs.arff", "11, 3", "?, 3", "no run of 'b' on 'q'"),
        ("algorithm_runs.arff", "11, 3", "fast, 3", "algorithm_runs.arff.* line 11"),
        ("algorithm_runs.arff", "3, 3, ok", "3", "algorithm_runs.arff.* line 15"),
        ("algorithm_runs.arff", "3, memout", "3, 5%", "algorithm_runs.arff.* line 10"),
        ("feature_values.arff", "@data", "", "feature_values.arff"),
        ("feature_values.arff", "{sat, csp}", "{}", "feature_values.arff"),
    ],
)
def test_a_fault_is_named_with_its_place(folder, file, old, new, message):
    (folder / file).write_text(FILES[file].replace(old, new))
    with pytest.raises(ValueError, match=message):
        votary.read_scenario(folder)


@pytest.mark.parametrize(
    ("row", "message"),
    [("q,1,c,fast,3,ok", "line 15: PAR10 'fast'"), ("q,1,c,1,3,fine", "line 15: runstatus 'fine'")],
)
def test_a_fault_among_unquoted_rows_is_named_too(folder, row, message):
    header = FILES["algorithm_runs.arff"].partition("%")[0]
    (folder / "algorithm_runs.arff").write_text(header + "q,1,a,?,3,crash\n" * 6 + row)
    with pytest.raises(ValueError, match=message):
        votary.read_scenario(folder)


def test_published_files_read_as_liac_arff_reads_them(shared):
    paths = [path for path in shared.glob("data/aslib/*/*.arff") if path.stat().st_size < 500_000]
    assert paths
    for path in paths:
        truth, file = arff.loads(path.read_text(encoding="utf-8")), ArffFile.open(path)
        assert file.sheet.header == [name for name, _ in truth["attributes"]]
        for at, (name, kind) in list(enumerate(truth["attributes"]))[-3:]:
            cells = [row[at] for row in truth["data"]]
            if kind in ("NUMERIC", "REAL", "INTEGER"):
                np.testing.assert_array_equal(
                    file.read([], [name]).column(name), np.array(cells, float)
                )
            else:
                assert file.read([name], []).text[name].tolist() == [cell or "" for cell in cells]


def test_the_papers_data_has_its_families(shared):
    assert len(set(votary.read_scenario(shared / "data/aslib/CSP-2010").families)) == 48


def test_a_folder_of_something_else_is_refused(tmp_path):
    with pytest.raises(ValueError, match="not a scenario"):
        votary.read_scenario(tmp_path)


@given(scenarios())
def test_what_is_written_reads_back_the_same(tmp_path_factory, scenario):
    folder = tmp_path_factory.mktemp("aslib")
    nodes = np.where(scenario.solved, 7.0, np.nan) if scenario.solved.any() else None
    presets = {scenario.algorithms[0]: {"preset": "cpsat", "parameters": {"seed": 1}}}
    scenario = replace(scenario, nodes=nodes, presets=presets, feature_version=3)
    scenario.write_aslib(folder)
    again = votary.read_scenario(folder)
    for field in ("instances", "algorithms", "families", "feature_names", "feature_groups"):
        assert getattr(again, field) == getattr(scenario, field)
    for field in ("cutoff", "maximize", "presets", "feature_requires", "feature_version"):
        assert getattr(again, field) == getattr(scenario, field)
    for array in ("solved", "features", "feature_costs", "presolved", "nodes"):
        np.testing.assert_array_equal(getattr(again, array), getattr(scenario, array))
    np.testing.assert_allclose(again.scores, scenario.scores)
    runs = arff.loads((folder / "algorithm_runs.arff").read_text(encoding="utf-8"))["data"]
    assert {run[0] for run in runs} == set(scenario.instances)


@pytest.mark.parametrize("name", ["SAT11-HAND", "CSP-Minizinc-Time-2016", "MAXSAT19-UCMS"])
def test_an_independent_reader_agrees_before_and_after_writing(shared, monkeypatch, tmp_path, name):
    monkeypatch.syspath_prepend(shared / "checks")
    scorer = importlib.import_module("aslib_score")
    scenario = votary.read_scenario(shared / "data/aslib" / name)
    scenario.write_aslib(tmp_path)
    for truth in map(scorer.load, [shared / "data/aslib" / name, tmp_path]):
        columns = [truth.feature_names.index(name) for name in scenario.feature_names]
        seconds, presolved = scenario.measuring(scenario.feature_groups)
        assert list(scenario.instances) == truth.instances
        np.testing.assert_array_equal(scenario.scores, truth.par10)
        np.testing.assert_array_equal(scenario.features, truth.features[:, columns])
        np.testing.assert_array_equal(scenario.folds, truth.folds)
        np.testing.assert_array_equal(presolved, truth.presolved)
        np.testing.assert_allclose(seconds, truth.feature_cost)
