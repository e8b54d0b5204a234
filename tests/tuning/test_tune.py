import math
from itertools import islice

import pytest

import votary
from tuning.simulation import IDLE, SPACE
from votary.tuning.lab import FIRST_SEARCH_SEED, Lab


def seconds(parameters, name):
    """Eight times faster in the good order, and fastest at level 512."""
    order = {"plain": 1, "good": 1 / 8, "bad": 20, "odd": 1}[parameters["order"]]
    return order * (0.4 + 0.2 * abs(math.log2(parameters.get("level", 64)) - 9))


def test_it_finds_the_fast_settings_and_keeps_no_change_that_does_nothing(world):
    world.write("a", 12)
    world.behave = seconds
    selector = world.tune(100)
    found = world.parameters(selector.select(world.folder / "a-0.cnf"))
    assert found["order"] == "good"
    assert 256 <= found["level"] <= 1024
    assert sum(found[name] for name in IDLE) <= 1
    assert selector.feature_names == ()
    low, high = selector.estimate["gain"]["speed"]["interval"]
    assert 5 < low < seconds({"order": "plain"}, "") / seconds(found, "") < high


@pytest.mark.parametrize(("budget", "usual"), [(60, 1.0), (60, 100.0), (15, 100.0), (200, 3.0)])
def test_the_budget_is_kept(world, budget, usual):
    world.write("a", 12)
    world.behave = lambda parameters, name: usual * seconds(parameters, name)
    world.tune(budget)
    assert 0.95 * budget <= world.now <= budget


def test_the_gain_is_measured_on_instances_and_seeds_that_the_search_never_saw(world):
    world.write("a", 12)
    world.behave = seconds
    tested = set(world.tune(60).estimate["tested_on"])
    searched = {name for name, seed, *_ in world.runs if seed >= FIRST_SEARCH_SEED}
    assert len(tested) == 4
    assert searched
    assert searched.isdisjoint(tested)


def test_a_run_that_cannot_win_is_capped(world):
    world.write("a", 12)
    world.behave = seconds
    world.tune(60)
    hopeless = [run[-1] for run in world.runs if run[2]["order"] == "bad"]
    assert hopeless
    assert max(hopeless) < 4


def test_settings_that_were_never_tested_are_not_called_useless(world, monkeypatch):
    def only_the_default(self, cells, deadline, complete=Lab.complete):
        complete(self, islice((x for x in cells if x[1].default), 12), deadline)

    monkeypatch.setattr(Lab, "complete", only_the_default)
    world.write("a", 12)
    world.behave = seconds
    assert world.tune(100).algorithms == ("toy",)
    assert "the time ran out before the test" in (world.out / "verdict.txt").read_text()


def test_if_nothing_is_better_the_answer_is_the_default(world):
    world.write("a", 12)
    selector = world.tune(100)
    assert selector.algorithms == ("toy",)
    assert selector.estimate["gain"] is None
    assert "Keep your default" in (world.out / "report.html").read_text()


def test_one_instance_is_tuned_and_tested_by_seeds(world):
    world.write("a", 1)
    world.behave = seconds
    selector = world.tune(60)
    assert world.parameters(selector.single_best)["order"] == "good"
    assert selector.estimate["gain"]["count"] >= 5
    assert selector.estimate["gain"]["speed"]["interval"][0] > 3


@pytest.mark.parametrize("second", ["b", "a-wide"], ids=["by name", "by attributes"])
def test_a_mixed_folder_gets_members_that_complement_each_other(world, second):
    world.write("a", 9)
    world.write(second, 9, clause_length=30)

    def behave(parameters, name):
        suited = "odd" if name.startswith(second) else "good"
        return {suited: 0.1, "plain": 1}.get(parameters["order"], 3)

    world.behave = behave
    selector = world.tune(200)
    picks = [selector.select(world.folder / f"{name}-3.cnf") for name in ("a", second)]
    assert [world.parameters(pick)["order"] for pick in picks] == ["good", "odd"]
    assert selector.estimate["gain"]["speed"]["value"] > 5


def test_a_member_that_adds_nothing_is_left_out(world):
    world.write("a", 9)
    world.write("b", 9, clause_length=30)
    world.noise = 0.05
    world.behave = lambda parameters, name: 0.1 if parameters["order"] == "good" else 1
    selector = world.tune(200)
    assert len(selector.algorithms) == 2
    assert selector.feature_names == ()


def test_where_nothing_is_proved_the_objective_decides(world):
    world.write("a", 12)
    limits = {"plain": 1100, "good": 1000, "bad": 1300, "odd": 1100}
    world.behave = lambda parameters, name: {"limit": limits[parameters["order"]]}
    selector = world.tune(100, cutoff=2)
    assert world.parameters(selector.single_best)["order"] == "good"
    assert selector.estimate["gain"]["objective"]["value"] == pytest.approx(1 / 11, abs=0.02)
    assert "Objective against time" in (world.out / "report.html").read_text()


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"status": "crash", "cause": "signal 6", "answer": None}, "signal 6"),
        ({"answer": "unsatisfiable"}, "says unsatisfiable"),
        ({"status": "wrong", "cause": "wrong solution", "answer": None}, "wrong solution"),
    ],
)
def test_a_quick_setting_that_goes_wrong_is_dropped_and_reported(world, fault, reason):
    world.write("a", 12)
    world.behave = lambda parameters, name: (
        {"seconds": 0.01, **fault} if parameters["order"] == "odd" else seconds(parameters, name)
    )
    selector = world.tune(100)
    assert world.parameters(selector.single_best)["order"] == "good"
    (dropped,) = selector.estimate["dropped"]
    assert dropped["settings"] == {"order": "odd"}
    assert reason in dropped["reason"]


def test_a_parameter_is_set_only_when_its_condition_holds(world):
    world.write("a", 6)
    space = {"level": {**SPACE["level"], "when": {"order": "good"}}, "order": SPACE["order"]}
    world.behave = seconds
    selector = world.tune(60, space)
    assert all(x["order"] == "good" or x["level"] == 64 for _, _, x, *_ in world.runs)
    assert world.parameters(selector.single_best)["level"] > 64


def test_the_same_command_goes_on_from_the_runs_that_it_has(world):
    world.write("a", 12)
    world.behave = seconds
    first = world.tune(30).estimate
    before, world.runs = world.runs, []
    second = world.tune(30).estimate
    assert second["runs"] == len(before) + len(world.runs)
    assert set(first["tested_on"]) <= set(second["tested_on"])
    whole = [run[:3] for run in before if run[3] == 10]
    assert not [run for run in world.runs if run[:3] in whole]
    searching = [x["order"] for _, seed, x, *_ in world.runs if seed >= FIRST_SEARCH_SEED]
    assert searching[:10].count("good") >= 8


def test_a_second_command_too_short_to_test_anything_keeps_the_first_ones_result(world):
    world.write("a", 12)
    world.behave = seconds
    world.tune(40)
    assert world.parameters(world.tune(0.6).single_best)["order"] == "good"


def test_runs_before_a_stop_are_kept(world):
    world.write("a", 12)

    def behave(parameters, name):
        if len(world.runs) == 30:
            raise KeyboardInterrupt
        return seconds(parameters, name)

    world.behave = behave
    with pytest.raises(KeyboardInterrupt):
        world.tune(60)
    world.behave = seconds
    assert world.tune(30).estimate["runs"] == len(world.runs)


def test_another_solver_takes_over_if_it_is_better_untuned(world):
    world.write("a", 9)
    world.behave = lambda parameters, name: 1 if parameters else 0.1
    selector = world.tune(60, other={"command": ["true", "other", "{instance}"]})
    assert (selector.default, selector.single_best) == ("toy", "other")


def test_the_study_holds_the_default_and_the_members(world):
    world.write("a", 6)
    world.behave = seconds
    world.tune(100)
    scenario = votary.Study(world.out).scenario()
    assert set(scenario.algorithms) == {"toy", "toy-tuned"}
    assert len(scenario.instances) == 6
    assert votary.Study(world.out).summary().default == "toy"


def test_names_stay_text_in_the_report(world):
    world.write("<script>", 3)
    world.behave = lambda parameters, name: 0.1 if parameters["order"] == "<b>" else 1
    world.tune(30, {"order": ["plain", "<b>"]})
    page = (world.out / "report.html").read_text()
    assert "&lt;b&gt;" in page
    assert "<script>" not in page


@pytest.mark.parametrize("status", ["crash", "memout"])
def test_instances_on_which_everything_fails_are_blamed_on_no_setting(world, status):
    world.write("a", 60)
    fault = {"seconds": 0.01, "status": status, "answer": None}
    world.behave = lambda x, name: dict(fault) if int(name[2:-4]) % 3 == 0 else seconds(x, name)
    selector = world.tune(60)
    assert selector.estimate["dropped"] == []
    assert world.parameters(selector.single_best)["order"] == "good"


def test_rising_objectives_are_maximised_where_no_file_says_so(world):
    world.write("a", 12)
    limits = {"plain": 1000, "good": 1100, "bad": 900, "odd": 1000}
    world.behave = lambda x, name: {"limit": limits[x["order"]], "rising": True}
    assert world.parameters(world.tune(60, cutoff=2).single_best)["order"] == "good"


def test_a_second_command_keeps_the_length_of_runs_that_prove_nothing(world):
    world.write("a", 12)
    world.behave = lambda x, name: {"limit": 1000 if x["order"] == "good" else 1100}
    world.tune(120, cutoff=2)
    world.tune(140, cutoff=2)
    caps = [cap for _, seed, _, cap, _ in world.runs if seed >= FIRST_SEARCH_SEED]
    assert max(caps) == caps[0] < 2


def test_runs_under_a_higher_cutoff_count_as_of_the_new_one(world):
    world.write("a", 6)
    world.behave = lambda x, name: {"limit": 1000 if x["order"] == "good" else 1100}
    world.tune(400, cutoff=20)
    gain = world.tune(30, cutoff=0.5).estimate["gain"]
    assert gain["objective"]["value"] == pytest.approx(1 / 11, abs=0.02)


def test_a_budget_below_one_run_says_that_nothing_was_tested(world):
    world.write("a", 6)
    world.behave = lambda parameters, name: 1000
    world.tune(5)
    assert "Nothing was tested" in (world.out / "report.html").read_text()


def test_a_command_that_is_told_the_cutoff_gets_whole_seconds(world):
    world.write("a", 6)
    world.behave = seconds
    world.tune(30, words=["{cutoff}"])
    assert {cap % 1 for *_, cap, _ in world.runs} == {0}
