"""Arranging CP-SAT's parameters for a number of workers other than the one they were tried on.

A *complete search*, or full subsolver, has a worker to itself; the other workers search
neighbourhoods of the best solution. A *leader* is a complete search put before CP-SAT's own.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from votary.solvers.preset import Parameters

LEADER = "tuned"

_BRANCHING = """also_bump_variables_in_conflict_reasons exploit_all_lp_solution
    exploit_best_solution exploit_integer_lp_solution exploit_objective exploit_relaxation_solution
    glucose_decay_increment glucose_decay_increment_period glucose_max_decay initial_polarity
    initial_variables_activity max_variable_activity_value polarity_exploit_ls_hints
    polarity_rephase_increment preferred_variable_order pseudo_cost_reliability_threshold
    random_branches_ratio random_polarity_ratio randomize_search search_branching
    search_random_variable_pool_size use_erwa_heuristic use_optimization_hints use_phase_saving
    variable_activity_decay"""
_RESTARTS = """blocking_restart_multiplier blocking_restart_window_size
    chronological_backtrack_min_conflicts default_restart_algorithms max_backjump_levels
    num_conflicts_before_strategy_changes restart_algorithms restart_dl_average_ratio
    restart_lbd_average_ratio restart_period restart_running_window_size
    strategy_change_increase_ratio use_blocking_restart use_chronological_backtracking"""
_LEARNING = """binary_minimization_algorithm clause_activity_decay clause_cleanup_lbd_bound
    clause_cleanup_lbd_tier1 clause_cleanup_lbd_tier2 clause_cleanup_ordering clause_cleanup_period
    clause_cleanup_period_increment clause_cleanup_ratio clause_cleanup_target
    count_assumption_levels_in_lbd create_1uip_boolean_during_icr
    decision_subsumption_during_conflict_analysis eagerly_subsume_last_n_conflicts
    extra_subsumption_during_conflict_analysis max_clause_activity_value minimization_algorithm
    minimize_reduction_during_pb_resolution pb_cleanup_increment pb_cleanup_ratio
    subsumption_during_conflict_analysis use_new_integer_conflict_resolution use_pb_resolution"""
_OPTIMISING = """binary_search_num_conflicts core_minimization_level cover_optimization
    find_multiple_cores max_sat_assumption_order max_sat_reverse_assumption_order
    max_sat_stratification optimize_with_core optimize_with_lb_tree_search optimize_with_max_hs
    probing_num_combinations_limit save_lp_basis_in_lb_tree_search
    shaving_deterministic_time_in_probing_search shaving_search_deterministic_time
    shaving_search_threshold use_extended_probing use_objective_lb_search
    use_objective_shaving_search use_probing_search"""
_RELAXATION = """add_cg_cuts add_clique_cuts add_lin_max_cuts add_lp_constraints_lazily add_mir_cuts
    add_objective_cut add_rlt_cuts add_zero_half_cuts cut_active_count_decay cut_cleanup_target
    cut_level cut_max_active_count_value linearization_level lp_dual_tolerance lp_primal_tolerance
    max_all_diff_cut_size max_consecutive_inactive_count max_cut_rounds_at_level_zero
    max_integer_rounding_scaling max_num_cuts min_orthogonality_for_lp_constraints
    new_constraints_batch_size only_add_cuts_at_level_zero polish_lp_solution root_lp_iterations
    routing_cut_dp_effort routing_cut_max_infeasible_path_length
    routing_cut_subset_size_for_binary_relation_bound
    routing_cut_subset_size_for_exact_binary_relation_bound
    routing_cut_subset_size_for_shortest_paths_bound
    routing_cut_subset_size_for_tight_binary_relation_bound use_exact_lp_reason
    use_symmetry_in_lp"""
STEERING = frozenset(f"{_BRANCHING} {_RESTARTS} {_LEARNING} {_OPTIMISING} {_RELAXATION}".split())
"""The parameters that steer one search. Set at the top, they would reach every worker."""

_WORKERS = ("num_workers", "num_search_workers")
_LISTS = ("extra_subsolvers", "subsolvers")
_FILTERS = ("filter_subsolvers", "ignore_subsolvers", "use_lns_only", "use_ls_only")
_SWITCHES = ("use_feasibility_jump", "use_feasibility_pump", "use_lns", "use_rins_lns")
# These say which searches run, which is CP-SAT's to say on workers that were never tried.
_CAST = frozenset({*_LISTS, *_FILTERS, *_SWITCHES, "num_full_subsolvers", "subsolver_params"})

_QUICK = {"search_branching": "PORTFOLIO_WITH_QUICK_RESTART_SEARCH"}
_CORE = {"search_branching": "AUTOMATIC_SEARCH", "optimize_with_core": True}
_NO_LP, _SOME_LP, _FULL_LP = ({"linearization_level": level} for level in range(3))
_EAGER_LP = {**_FULL_LP, "add_lp_constraints_lazily": False}
# How CP-SAT's named searches steer, from its cp_model_search.cc.
NAMED: dict[str, Parameters] = {
    "core": {**_CORE, **_NO_LP},
    "core_default_lp": {**_CORE, **_SOME_LP},
    "core_max_lp": {**_CORE, **_FULL_LP},
    "default_lp": _SOME_LP,
    "fixed": {"search_branching": "FIXED_SEARCH"},
    "lb_tree_search": {**_EAGER_LP, "optimize_with_lb_tree_search": True},
    "max_lp": _EAGER_LP,
    "no_lp": _NO_LP,
    "objective_lb_search": {**_SOME_LP, "use_objective_lb_search": True},
    "objective_lb_search_max_lp": {**_FULL_LP, "use_objective_lb_search": True},
    "objective_lb_search_no_lp": {**_NO_LP, "use_objective_lb_search": True},
    "probing": {"use_probing_search": True},
    "pseudo_costs": {
        **_FULL_LP,
        "search_branching": "PSEUDO_COST_SEARCH",
        "exploit_best_solution": True,
    },
    "quick_restart": _QUICK,
    "quick_restart_max_lp": {**_QUICK, **_FULL_LP},
    "quick_restart_no_lp": {**_QUICK, **_NO_LP},
    "reduced_costs": {**_FULL_LP, "search_branching": "LP_SEARCH"},
}


def for_workers(parameters: Parameters, tuned_on: int, workers: int) -> dict[str, Any]:
    """Return what parameters that were tried on ``tuned_on`` workers should be on ``workers``.

    On more, their searches lead, CP-SAT's own fill the rest, and none is switched off. On one,
    the leader's settings move to the top, since CP-SAT then reads no others. A number of workers
    among the parameters stands for ``tuned_on``, and is left out of the result.
    """
    tuned_on = own_workers(parameters) or tuned_on
    settings = {name: value for name, value in parameters.items() if name not in _WORKERS}
    if workers > tuned_on:
        return together([parameters], tuned_on, workers)
    if workers == 1 < tuned_on:
        leader = next(iter(_leaders(settings, tuned_on).values()), {})
        return {**{name: settings[name] for name in settings if name not in _CAST}, **leader}
    if workers < tuned_on and (count := settings.get("num_full_subsolvers")):
        # More searches than workers would leave none for the neighbourhoods.
        settings["num_full_subsolvers"] = min(count, workers - (count < tuned_on))
    return settings


def together(members: Sequence[Parameters], tuned_on: int, workers: int) -> dict[str, Any]:
    """Return one search on several workers, in which the searches of all the members lead.

    There is only one presolve, so all that does not steer is as the first member has it.
    """
    first, settings = members[0], shared(members[0])
    # Tables that lead nothing adjust CP-SAT's own searches, such as those of the neighbourhoods.
    listed = {name for key in _LISTS for name in first.get(key, ())}
    tables = [each for each in first.get("subsolver_params", ()) if each["name"] not in listed]
    names, replaced, count = [], [], 0
    for number, member in enumerate(members):
        tried_on = own_workers(member) or tuned_on
        leaders = _leaders(member, tried_on) or ({"default_lp": _SOME_LP} if members[1:] else {})
        count += (tried_on > 1 and member.get("num_full_subsolvers")) or 1
        for name, steering in leaders.items():
            if name in replaced:
                continue
            if name in NAMED:
                # Under its own name it would run twice, and take the place of another.
                replaced.append(name)
                name = f"{LEADER}_{name}"
            elif number and steering:
                name = f"{name}_{number + 1}"
            names.append(name)
            tables += [{"name": name, **steering}] if steering or name in _defined(member) else []
    lists = {"extra_subsolvers": names, "subsolver_params": tables, "ignore_subsolvers": replaced}
    if (count := min(count, workers)) > complete_searches(workers):
        settings["num_full_subsolvers"] = count
    return {**settings, **{name: items for name, items in lists.items() if items}}


def shared(parameters: Parameters) -> dict[str, Any]:
    """Return the parameters that hold for every worker, such as presolve's and propagation's."""
    apart = STEERING.union(_CAST, _WORKERS)
    return {name: value for name, value in parameters.items() if name not in apart}


def own_workers(parameters: Parameters) -> int:
    """Return the number of workers that the parameters name, or 0."""
    return int(parameters.get(_WORKERS[0]) or parameters.get(_WORKERS[1]) or 0)


def complete_searches(workers: int) -> int:
    """Return how many complete searches CP-SAT runs by itself."""
    if workers <= 8:
        return max(workers - (1 if workers <= 4 else 2), 1)
    return workers - (workers // 4 + 1 if workers <= 16 else workers // 2 - 3)


def _leaders(parameters: Parameters, tuned_on: int) -> dict[str, Parameters]:
    """Return by name, and in order, the settings of the searches that the parameters put first."""
    top = {name: value for name, value in parameters.items() if name in STEERING}
    names = [name for key in _LISTS for name in parameters.get(key, ())] if tuned_on > 1 else []
    if not names:
        return {LEADER: top} if top else {}
    defined = _defined(parameters)
    return {
        name: {**top, **NAMED.get(name, {}), **defined.get(name, {})}
        if name in NAMED or name in defined
        else {}
        for name in names
    }


def _defined(parameters: Parameters) -> dict[str, Parameters]:
    return {
        table["name"]: {name: value for name, value in table.items() if name != "name"}
        for table in parameters.get("subsolver_params", ())
    }
