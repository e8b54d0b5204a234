import os
import shutil
import sys
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, pairwise, product
from random import Random

import psutil
import pytest

import votary
from votary.solving import ready
from votary.solving.portfolio import portfolio_of

cp_model = pytest.importorskip("ortools.sat.python.cp_model")

CORE = {"preset": "cpsat", "parameters": {**ready.QUICK_START, "optimize_with_core": True}}
needs_gecode = pytest.mark.skipif(not shutil.which("fzn-gecode"), reason="needs Gecode")


def ruler(length, optimise=True):
    model = cp_model.CpModel()
    marks = [model.new_int_var(0, length**2, f"m{k}") for k in range(length)]
    for left, right in pairwise(marks):
        model.add(left < right)
    model.add_all_different(right - left for left, right in combinations(marks, 2))
    if optimise:
        model.minimize(marks[-1])
    return model


def saved(model, folder):
    model.export_to_file(str(path := folder / "model.pb"))
    return path


def starts(source, **options):
    log = []
    result = votary.solve(source, log=log.append, **options)
    prefix = "Votary starts "
    return result, [line.removeprefix(prefix) for line in log if line.startswith(prefix)], log


@pytest.fixture
def always_picks(tmp_path, monkeypatch):
    """Put a selector that always picks one partner in the place of the ready one."""

    def install(name, preset):
        presets = {**votary.load(ready.READY).presets, name: preset}
        runs = {"instance": ["a"], **{each: [1 + (each != name)] for each in presets}}
        scenario = votary.read_scenario(runs, cutoff=4, algorithms=list(presets))
        selector = votary.Selector().fit(replace(scenario, presets=presets))
        selector.save(tmp_path / "ready.votary")
        monkeypatch.setattr(ready, "READY", tmp_path / "ready.votary")

    return install


def test_the_shipped_selector_is_small_and_fits_this_release():
    selector = votary.load(ready.READY)
    selector.check_can_measure()
    assert ready.READY.stat().st_size < 1_000_000
    assert {ready.anchor_of(True), ready.anchor_of(False)} <= set(selector.algorithms)
    assert len(set(portfolio_of(selector).kinds.values())) == 1, "they must share one presolve"


@pytest.mark.parametrize("name", votary.load(ready.READY).algorithms)
def test_each_partner_finds_the_optimum_that_brute_force_does(name, always_picks, tmp_path):
    always_picks(name, votary.load(ready.READY).presets[name])
    rng, model = Random(name), cp_model.CpModel()
    weights, values = ([rng.randint(5, 30) for _ in range(10)] for _ in range(2))
    taken = [model.new_bool_var(f"t{k}") for k in range(10)]

    def total(numbers, flags):
        return sum(number * flag for number, flag in zip(numbers, flags, strict=True))

    model.add(total(weights, taken) <= 70)
    model.maximize(total(values, taken))
    fitting = (flags for flags in product((0, 1), repeat=10) if total(weights, flags) <= 70)
    result = votary.solve(saved(model, tmp_path), cores=2)
    assert (result.status, result.objective) == ("optimal", max(total(values, x) for x in fitting))


@pytest.mark.parametrize(("optimise", "anchor"), [(True, "max_lp"), (False, "no_lp")])
def test_the_anchor_and_the_partner_are_one_search(always_picks, optimise, anchor):
    always_picks("partner", CORE)
    result, started, _ = starts(ruler(5, optimise), cores=2)
    assert result.solved
    assert started == [f"cpsat-{anchor} with partner; cores: 2"]


def test_the_improver_goes_on_from_the_pairs_best_solution():
    result, started, log = starts(ruler(14), cores=2, time_limit=3)
    assert result.status == "feasible"
    assert started[1:] == ["cpsat-improver; cores: 2"]
    assert any("hint is complete and is feasible" in line for line in log)


def test_past_a_short_limit_the_default_follows_the_opening(monkeypatch):
    monkeypatch.setattr(ready, "_SHORT_LIMIT", 1.0)
    monkeypatch.setattr(ready, "_OPENING", 0.2)
    monkeypatch.setattr(ready, "_IMPROVING", 0.2)
    started = starts(ruler(14), cores=2, time_limit=2.5)[1]
    assert started[1:] == ["cpsat-improver; cores: 2", "cpsat; cores: 2"]


@needs_gecode
def test_another_solver_runs_beside_the_anchor_on_files_only(always_picks, tmp_path):
    always_picks("gecode", {"preset": "gecode"})
    result, started, _ = starts(saved(ruler(5), tmp_path), cores=2)
    assert (result.status, result.objective) == ("optimal", 11)
    assert started == ["cpsat-max_lp; cores: 1", "gecode; cores: 1"]
    assert starts(ruler(5), cores=2)[1] == ["cpsat-max_lp with cpsat-no_lp; cores: 2"]


def test_a_partner_that_is_not_installed_is_replaced_quietly(
    always_picks, tmp_path, monkeypatch, caplog
):
    always_picks("gecode", {"preset": "gecode"})
    monkeypatch.setenv("PATH", str(tmp_path))
    started = starts(saved(ruler(5), tmp_path), cores=2)[1]
    assert started == ["cpsat-max_lp with cpsat-no_lp; cores: 2"]
    assert not caplog.text


def test_one_core_that_cannot_be_pinned_gets_one_worker(monkeypatch):
    monkeypatch.setattr(ready, "usable_cores", list)
    assert starts(ruler(5), cores=1)[1] == ["cpsat; cores: 1"]


def test_a_model_that_cpsat_refuses_is_not_offered_to_each_of_its_searches(always_picks):
    always_picks("partner", CORE)
    (model := ruler(3)).proto.variables[0].domain.clear()
    log = []
    with suppress(ValueError):  # It is raised unless another solver is installed.
        votary.solve(model, cores=2, time_limit=30, log=log.append)
    assert sum(line.startswith("Votary starts cpsat") for line in log) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux pins threads")
def test_on_one_core_the_workers_take_turns_on_it():
    before, widths = {thread.id for thread in psutil.Process().threads()}, set()

    def look(result):
        for thread in {each.id for each in psutil.Process().threads()} - before:
            with suppress(ProcessLookupError):
                widths.add(len(os.sched_getaffinity(thread)))

    votary.solve(ruler(14), cores=1, time_limit=1.5, on_solution=look)
    assert widths
    assert min(widths) <= psutil.cpu_count() // psutil.cpu_count(logical=False)


def test_on_many_cores_cpsats_own_plan_is_untouched():
    (settings,) = [x for x in starts(ruler(5), cores=8)[2] if x.startswith("Parameters:")]
    assert "num_workers: 8" in settings
    assert "subsolver" not in settings


@needs_gecode
def test_on_many_cores_another_solver_is_added_to_the_default(always_picks, tmp_path, monkeypatch):
    always_picks("gecode", {"preset": "gecode"})
    monkeypatch.setattr("votary.solving.solving._all_cores", lambda affinity: 8)
    result, started, _ = starts(saved(ruler(5), tmp_path))
    assert (result.objective, started) == (11, ["cpsat; cores: 8", "gecode; cores: 1"])
