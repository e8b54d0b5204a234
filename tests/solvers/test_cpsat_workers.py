"""Which searches run is read from the log of the installed CP-SAT."""

import random
import re

import pytest

from votary.solvers import cpsat, cpsat_workers
from votary.solvers.cpsat_workers import STEERING, complete_searches, for_workers, together

cp_model = pytest.importorskip("ortools.sat.python.cp_model")

ONE_WORKER = {"cp_model_probing_level": 0, "linearization_level": 2, "cut_level": 0}
PAIR = {
    "cp_model_probing_level": 0,
    "extra_subsolvers": ["tuned", "no_lp"],
    "subsolver_params": [{"name": "tuned", "linearization_level": 2}],
    "num_full_subsolvers": 2,
}


def searches(parameters, workers):
    """Return the complete searches, and the names of those that share the other workers."""
    rng, model = random.Random(0), cp_model.CpModel()
    taken = [model.new_bool_var("") for _ in range(30)]
    for _ in range(4):
        weights = [rng.randint(1, 30) for _ in taken]
        model.add(cp_model.LinearExpr.weighted_sum(taken, weights) == sum(weights) // 2)
    model.maximize(sum(rng.randint(1, 30) * each for each in taken))
    solver, log = cp_model.CpSolver(), []
    logging = {"num_workers": workers, "log_search_progress": True, "log_to_stdout": False}
    assert solver.parameters.merge_text_format(cpsat.as_text({**parameters, **logging}))

    def note(text):
        log.append(text)
        if "full problem" in text or "interleaved" in text:
            solver.stop_search()

    solver.log_callback = note
    assert solver.solve(model) != cp_model.MODEL_INVALID, solver.solution_info()
    found = dict(re.findall(r"\d+ (full|interleaved) .*: \[(.*)\]", "\n".join(log)))
    return [set(found.get(kind, "").split(", ")) for kind in ("full", "interleaved")]


@pytest.mark.parametrize("workers", [1, 2, 4, 5, 8, 12, 17])
def test_the_count_of_complete_searches_is_cpsats(workers):
    assert len(searches({}, workers)[0]) == complete_searches(workers)


def test_every_name_is_one_that_cpsat_knows():
    assert all(hasattr(cp_model.CpSolver().parameters, name) for name in STEERING)
    for name, steering in cpsat_workers.NAMED.items():
        assert steering.keys() <= STEERING
        searches({**steering, "extra_subsolvers": [name]}, 2)


@pytest.mark.parametrize(("parameters", "workers"), [(ONE_WORKER, 1), (PAIR, 2)])
def test_nothing_changes_on_the_workers_that_were_tried(parameters, workers):
    assert for_workers(parameters, workers, workers) == parameters
    assert for_workers({**parameters, "num_workers": workers}, 7, workers) == parameters


def test_search_settings_lead_and_presolve_stays_at_the_top():
    arranged = for_workers(ONE_WORKER, 1, 4)
    assert arranged == {
        "cp_model_probing_level": 0,
        "extra_subsolvers": ["tuned"],
        "subsolver_params": [{"name": "tuned", "linearization_level": 2, "cut_level": 0}],
    }
    assert searches(arranged, 4) == [{"tuned", "default_lp", "core"}, searches({}, 4)[1]]


def test_on_more_workers_no_search_runs_twice_and_cpsats_own_fill_the_rest():
    complete, others = searches(for_workers(PAIR, 2, 8), 8)
    assert complete == {"tuned", "tuned_no_lp", "default_lp", "core", "max_lp", "quick_restart"}
    assert others == searches({}, 8)[1]


@pytest.mark.parametrize(
    "narrow",
    [
        {"use_lns_only": True},
        {"use_lns": False, "use_rins_lns": False},
        {"num_full_subsolvers": 1},
        {"ignore_subsolvers": ["core"]},
        {"filter_subsolvers": ["no_lp"]},
    ],
)
def test_on_more_workers_nothing_is_switched_off(narrow):
    assert searches(for_workers(narrow, 2, 8), 8) == searches({}, 8)


def test_a_list_that_replaced_cpsats_own_only_leads_it():
    complete, _ = searches(for_workers({"subsolvers": ["probing_no_lp", "max_lp"]}, 3, 5), 5)
    assert complete == {"probing_no_lp", "tuned_max_lp", "default_lp"}


@pytest.mark.parametrize(
    ("parameters", "alone"),
    [
        (PAIR, {"cp_model_probing_level": 0, "linearization_level": 2}),
        ({"subsolvers": ["no_lp"], "cut_level": 0}, {"cut_level": 0, "linearization_level": 0}),
        ({"use_lns_only": True, "symmetry_level": 0}, {"symmetry_level": 0}),
    ],
)
def test_one_worker_gets_the_leaders_settings(parameters, alone):
    assert for_workers(parameters, 2, 1) == alone


@pytest.mark.parametrize(("count", "kept"), [(8, 3), (6, 2), (1, 1)])
def test_fewer_workers_keep_one_for_the_neighbourhoods_if_there_was_one(count, kept):
    assert for_workers({"num_full_subsolvers": count}, 8, 3) == {"num_full_subsolvers": kept}


def test_members_are_subsolvers_of_one_search():
    merged = together([ONE_WORKER, {}, {"linearization_level": 0, "symmetry_level": 0}], 1, 3)
    assert searches(merged, 3)[0] == {"tuned", "tuned_default_lp", "tuned_3"}
    assert (merged["cp_model_probing_level"], "symmetry_level" in merged) == (0, False)
