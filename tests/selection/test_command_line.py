import csv
from dataclasses import replace

import pytest
from click.testing import CliRunner

import votary
from selection import toys
from votary.cli import main


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def folder(tmp_path):
    toys.bands(70).write_aslib(tmp_path / "toy")
    return tmp_path / "toy"


@pytest.fixture
def model(sizes, tmp_path):
    votary.Selector().fit(replace(sizes, algorithms=("=a", "b"))).save(tmp_path / "model")
    return tmp_path / "model"


def test_train_prints_the_verdict_and_saves_the_estimate(folder, unseen, tmp_path):
    result = run("train", folder, "--out", tmp_path / "model")
    selector = votary.load(tmp_path / "model")
    assert selector.estimate["verdict"] in " ".join(result.stdout.split())
    assert toys.accuracy(selector, unseen) >= 0.95


def test_train_takes_the_selectors_settings_and_can_skip_the_estimate(folder, tmp_path):
    options = ["--no-estimate", "--exclude", "x1", "--seed", 4]
    result = run("train", folder, "--out", tmp_path / "model", *options)
    selector = votary.load(tmp_path / "model")
    assert (selector.estimate, selector.exclude, selector.random_state) == (None, ("x1",), 4)
    assert "3 of 4 attributes" in result.stdout


def test_train_reports_a_folder_that_does_not_exist(folder, tmp_path):
    result = run("train", folder, "--out", tmp_path / "absent" / "model")
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert "absent" in result.stderr


def test_select_expands_folders_and_keeps_names_as_text(model, formulas):
    result = run("select", model, formulas[0].parent)
    picks = [[path.name, "'=a" if at < 20 else "b"] for at, path in enumerate(formulas)]
    assert list(csv.reader(result.stdout.splitlines())) == [["instance", "algorithm"], *picks]
    assert (result.exit_code, result.stderr) == (0, "")


def test_select_reports_a_bad_file_goes_on_and_fails(model, formulas, tmp_path):
    (tmp_path / "broken.xml").write_text("<instance")
    result = run("select", model, tmp_path / "broken.xml", formulas[-1], "--explain")
    assert (result.exit_code, result.stdout) == (1, "instance,algorithm\nchain-49.cnf,b\n")
    assert "broken.xml" in result.stderr
    assert "boosted trees" in result.stderr


def test_select_reports_a_bad_file_even_if_it_measures_nothing(tmp_path):
    votary.Selector().fit(toys.bands(30, costs=1000.0)).save(tmp_path / "model")
    result = run("select", tmp_path / "model", tmp_path / "absent.cnf")
    assert (result.exit_code, result.stdout) == (1, "instance,algorithm\n")


def test_select_refuses_a_selector_whose_attributes_it_cannot_measure(selector, formulas, tmp_path):
    selector.save(tmp_path / "model")
    result = run("select", tmp_path / "model", formulas[0])
    assert (result.exit_code, result.stdout) == (1, "")
    assert "does not measure" in result.stderr


def test_select_takes_a_table_of_attributes_as_a_spreadsheet_saves_it(selector, tmp_path):
    selector.save(tmp_path / "model")
    (tmp_path / "new.csv").write_text("New\n\nInstance;x3;x2;x1;x0\nq;0,4;0,4;;2,4\np;0;0;0;0,4\n")
    result = run("select", tmp_path / "model", "--features", tmp_path / "new.csv")
    assert (result.exit_code, result.stdout) == (0, "instance,algorithm\nq,c\np,a\n")


def test_select_names_the_column_that_a_table_lacks(selector, tmp_path):
    selector.save(tmp_path / "model")
    (tmp_path / "new.csv").write_text("instance,x0,x1,X2,x3\np,1,1,1,1\n")
    result = run("select", tmp_path / "model", "--features", tmp_path / "new.csv")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "new.csv: missing from the columns: 'x2'; is 'X2' misspelt" in result.stderr


@pytest.mark.parametrize(("command", "option"), [("train", "--out"), ("evaluate", "--report")])
def test_an_output_never_replaces_the_runs(command, option, tmp_path):
    (runs := tmp_path / "runs.csv").write_text(table := "instance,a,b\np,1,2\nq,2,1\n")
    result = run(command, runs, "--cutoff", 9, option, runs)
    assert (result.exit_code, runs.read_text()) == (1, table)
    assert "also an input" in result.stderr
