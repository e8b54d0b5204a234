"""What a user is told and given, where objectives count or there is a default."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import votary
from evaluation.worlds import CUTOFF, learnable, near_copies, unproved, world
from votary.cli.train import save_with_estimate
from votary.evaluation.gains import Gain, common_sign
from votary.evaluation.side_by_side import of_runs
from votary.scenario.names import NO_FAMILY
from votary.selection.outcomes import of_algorithm
from votary.testing import scenarios


def said(report):
    return " ".join(str(report).split())


def picks(scenario):
    return set(votary.Selector().fit(scenario).select_many(scenario))


def one_family(runtimes, rng, **changes):
    count = len(runtimes)
    return world(runtimes, rng.normal(size=(count, 4)), [0] * count, default="a0", **changes)


@pytest.mark.parametrize("default", [None, "a0"])
def test_objectives_decide_and_not_milliseconds_on_the_one_instance_that_is_proved(default):
    rng = np.random.default_rng(0)
    objectives = rng.uniform(900, 2000, (20, 1)) * rng.normal([1, 0.976, 1.04], 0.0005, (20, 3))
    runtimes = np.full((20, 3), np.inf)
    runtimes[0], objectives[0] = [0.05, 0.05, 0.036], 55
    scenario = unproved(objectives, runtimes=runtimes, default=default)
    report = votary.evaluate(scenario)
    assert (report.advised, picks(scenario), report.instances) == ("a1", {"a1"}, 20)
    assert "objectives 2.4% better" in said(report)
    if default:
        assert "objectives 2.4% better than your default" in report.verdict
        low, high = report.gains["baseline"].objective.interval
        assert 0.02 < low < 0.024 < high < 0.028


@pytest.mark.parametrize("default", [None, "a0", "a1"])
def test_finding_nothing_on_a_third_outweighs_two_percent_on_the_rest(default):
    objectives = np.random.default_rng(0).uniform(900, 2000, (30, 1)) * [0.98, 1]
    objectives[::3, 0] = np.nan
    report = votary.evaluate(unproved(objectives, default=default))
    assert report.advised == "a1"
    if default == "a0":
        assert "a solution on 10 more instances than your default" in report.verdict


@pytest.mark.parametrize("sense", ["minimize", "maximize"])
@pytest.mark.parametrize("offset", [0, -3, -1000, 10**9])
def test_a_steady_small_gain_is_found_whatever_the_offset(offset, sense):
    rng = np.random.default_rng(0)
    worse_by = rng.integers([3, 0, 2], [7, 2, 9], (16, 3))
    objectives = offset + (worse_by if sense == "minimize" else -worse_by)
    lateness = rng.uniform(0, 0.5, (16, 3))
    scenario = unproved(objectives, sense, lateness=lateness, default="a0")
    assert picks(scenario) == {"a1"}
    assert " better than your default" in votary.evaluate(scenario).verdict


def test_the_same_objectives_found_sooner_are_a_gain():
    lateness = np.random.default_rng(0).uniform([0.3, 0], [0.6, 0.2], (12, 2))
    report = votary.evaluate(unproved(np.full((12, 2), 70), lateness=lateness, default="a0"))
    assert (report.advised, "found sooner" in report.verdict) == ("a1", True)


@pytest.mark.parametrize("count", [4, 12, 40])
def test_noise_seldom_moves_the_selector_off_the_default(count):
    moved = 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        times = rng.lognormal(2, 1.5, (count, 1)) * rng.lognormal(0, 0.5, (count, 6))
        objectives = rng.normal(1000, 10, (count, 6)).round()
        for scenario in one_family(times, rng), unproved(objectives, default="a0"):
            selector = votary.Selector().fit(scenario)
            plans = [selector.presolve + plan for plan in selector.schedule_many(scenario)]
            moved += plans != [[("a0", CUTOFF)]] * count or picks(scenario) != {"a0"}
    assert moved <= (0 if count < 5 else 4)


def test_the_verdict_says_that_a_lead_is_within_the_noise():
    rng = np.random.default_rng(0)
    report = votary.evaluate(one_family(np.tile([[3.0, 1], [3, 4]], (4, 1)), rng))
    assert (report.choice, report.single_best) == ("default", "a1")
    assert report.verdict == "Keep your default, a0."
    assert "within the noise" in said(report)


@pytest.mark.parametrize("seed", range(5))
def test_a_dozen_instances_show_a_setting_that_is_several_times_faster(seed):
    rng = np.random.default_rng(seed)
    times = rng.lognormal(1, 2, (12, 1)) * rng.lognormal(0, 0.3, (12, 8))
    times[:, 5] /= 4
    scenario = one_family(times, rng)
    report = votary.evaluate(scenario)
    assert (report.advised, picks(scenario)) == ("a5", {"a5"})
    assert "x sooner than your default" in report.verdict


def test_two_families_each_get_their_own_setting():
    rng, family = np.random.default_rng(0), np.arange(24) % 2
    times = np.where(family[:, None], [9, 2, 40], [9, 40, 2]) * rng.lognormal(0, 0.2, (24, 3))
    scenario = world(times, rng.normal(family[:, None], 0.1, (24, 2)), family, default="a0")
    assert votary.Selector().fit(scenario).select_many(scenario) == ["a2", "a1"] * 12
    assert votary.evaluate(scenario).choice in ("pick", "scheduled")


def test_a_gain_on_familiar_families_alone_is_not_hidden_behind_the_default():
    report = votary.evaluate(replace(near_copies(0), default="a0"))
    assert report.keeps_default
    assert "--split folds" in said(report)


def test_a_saved_selector_does_only_what_its_verdict_confirmed(tmp_path, monkeypatch):
    scenario = learnable(n_families=1, default="a0")
    report = replace(votary.evaluate(scenario), confirmed=())
    monkeypatch.setattr("votary.evaluation.evaluate", lambda *_, **__: report)
    save_with_estimate(votary.Selector().fit(scenario), scenario, tmp_path / "s.votary")
    loaded = votary.load(tmp_path / "s.votary")
    assert (loaded.presolve, loaded.schedule({})) == ([], [("a0", CUTOFF)])


def test_time_is_shared_out_only_on_instances_that_get_proved():
    rng, hard = np.random.default_rng(0), np.arange(160) % 4 == 0
    runtimes = np.where(rng.integers(2, size=(160, 1)) == [0, 1], 5.0, np.inf)
    runtimes[hard] = np.inf
    objectives = np.where(hard[:, None], [1000, 990], np.nan)
    senses = tuple("minimize" if each else None for each in hard)
    features = rng.normal(hard[:, None], 0.05, (160, 2))
    scenario = world(runtimes, features, np.arange(160) % 7, objectives=objectives, senses=senses)
    selector = votary.Selector().fit(scenario)
    for plan, is_hard in zip(selector.schedule_many(scenario), hard, strict=True):
        assert plan == [("a1", CUTOFF)] if is_hard else len(plan) == 2
    assert votary.evaluate(scenario).choice == "scheduled"


def test_objectives_change_nothing_if_every_solution_is_proved():
    plain = learnable()
    objectives = np.where(plain.solved, 7.0, np.nan)
    proved = replace(plain, objectives=objectives, senses=("maximize",) * 120)
    assert votary.evaluate(proved).scheduled == votary.evaluate(plain).scheduled


def test_a_gain_is_the_one_worked_out_by_hand():
    objectives = [[100, 90], [-50, -60], [0, 3], [np.nan, 4], [8, 8], [8, 8]]
    runtimes = np.array([[np.inf] * 2] * 4 + [[8, 2], [np.inf, 100 / 16]])
    gain = Gain.between(unproved(objectives, runtimes=runtimes), "a1", "a0")
    assert (gain.objective.value, gain.objective.count) == (pytest.approx(-0.7 / 4), 4)
    assert (gain.speed.value, gain.speed.count) == (pytest.approx(8), 2)
    assert (gain.extra_solved, gain.extra_answered, gain.wins, gain.losses) == (1, 1, 5, 1)
    assert not gain.is_sure
    assert Gain.between(unproved([[100, 90], [50, 46]] * 4), "a1", "a0").is_sure


@pytest.mark.parametrize(("sense", "change"), [("minimize", "better"), ("maximize", "worse")])
def test_both_sides_are_given_in_the_users_units(sense, change):
    objectives = [[1000, 900], [3000, 2700], [np.nan, 4], [8, 8], [8, 8]]
    runtimes = np.array([[np.inf] * 2] * 3 + [[4, 1], [np.inf, 25]])
    scenario = unproved(objectives, sense, runtimes)
    pair = [of_algorithm(scenario, name) for name in ("a0", "a1")]
    assert list(of_runs(*pair, common_sign(scenario.senses), proofs=True)) == [
        ("mean objective", "1,336", "1,203", f"6.7% {change}"),
        ("typical time", "20 s", "5 s", "4x sooner"),
        ("mean time", "80.8 s", "65.2 s", "19% less"),
        ("proved, of 5", "1", "2", "1 more"),
        ("with a solution, of 5", "4", "5", "1 more"),
    ]


def test_without_a_default_the_verdict_gives_the_gain_over_the_single_best():
    report = votary.evaluate(learnable())
    assert f"{report.pick.extra_solved} more solved and " in report.verdict
    assert "selector.select(instance)" in said(report)


def test_the_first_screen_gives_the_gain_the_cores_and_what_to_set(tmp_path):
    objectives = np.random.default_rng(0).normal([1000, 950], 3, (12, 2))
    presets = {"a1": {"preset": "cpsat", "parameters": {"linearization_level": 0}}}
    families = (NO_FAMILY,) * 12
    scenario = replace(
        unproved(objectives, default="a0", cores=1, presets=presets), families=families
    )
    report = votary.evaluate(scenario, "family")
    report.to_html(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    for text in said(report), page.partition("<figure")[0]:
        assert "better than your default (measured on one core)" in text
        assert "95% interval" in text
        assert "solver.parameters.linearization_level = 0" in text
        assert "No families are known" in text
        assert "never seen" not in text
    assert "Each objective against your default" in page
    assert json.loads(json.dumps(report.to_dict(), allow_nan=False)) == report.to_dict()


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@settings(max_examples=10)
@given(scenarios(min_instances=2, max_instances=12), st.data())
def test_any_mix_with_any_default_gives_a_whole_report(tmp_path_factory, scenario, data):
    changes = {"default": data.draw(st.none() | st.sampled_from(scenario.algorithms))}
    if scenario.cutoff is not None:
        values = st.sampled_from([np.nan, 0, -1, 1, 1e9, 1e9 + 1, 1e-9])
        senses = st.sampled_from([None, "minimize", "maximize"])
        changes["objectives"] = data.draw(arrays(float, scenario.solved.shape, elements=values))
        changes["senses"] = tuple(data.draw(senses) for _ in scenario.instances)
    report = votary.evaluate(replace(scenario, **changes))
    assert json.loads(json.dumps(report.to_dict(), allow_nan=False)) == report.to_dict()
    assert report.tests == len(scenario.instances)
    assert "virtual best" in str(report)
    report.to_html(tmp_path_factory.getbasetemp() / "mix.html")
