"""The panel of Kotthoff, Miguel and Nightingale: a member for each of their WEKA classifiers."""

from __future__ import annotations

from votary.extras import needs_extra

with needs_extra("sklearn", "The paper's panel"):
    from votary.selection.paper.bayes_net import BayesNet
    from votary.selection.paper.bf_tree import BFTree
    from votary.selection.paper.conjunctive_rule import ConjunctiveRule
    from votary.selection.paper.decision_table import DecisionTable
    from votary.selection.paper.functional_tree import FunctionalTree
    from votary.selection.paper.hyper_pipes import HyperPipes
    from votary.selection.paper.ibk import IBk
    from votary.selection.paper.j48 import J48
    from votary.selection.paper.j48_graft import J48Graft
    from votary.selection.paper.jrip import JRip
    from votary.selection.paper.library import LADTree, RandomForest, RandomTree
    from votary.selection.paper.member import Member
    from votary.selection.paper.nb_tree import NBTree
    from votary.selection.paper.network import MultilayerPerceptron, Network
    from votary.selection.paper.one_r import OneR
    from votary.selection.paper.part import Part
    from votary.selection.paper.rep_tree import REPTree
    from votary.selection.paper.tree import Tree

_LEARNERS: dict[str, type[Member]] = {
    "BayesNet": BayesNet,
    "BFTree": BFTree,
    "ConjunctiveRule": ConjunctiveRule,
    "DecisionTable": DecisionTable,
    "FT": FunctionalTree,
    "HyperPipes": HyperPipes,
    "IBk": IBk,
    "J48": J48,
    "J48graft": J48Graft,
    "JRip": JRip,
    "LADTree": LADTree,
    "MultilayerPerceptron": MultilayerPerceptron,
    "NBTree": NBTree,
    "OneR": OneR,
    "PART": Part,
    "RandomForest": RandomForest,
    "RandomTree": RandomTree,
    "REPTree": REPTree,
}
_PANELS = {"paper": tuple(_LEARNERS), "paper3": ("BayesNet", "MultilayerPerceptron", "J48")}

TRUSTED_TYPES = tuple(
    f"{kind.__module__}.{kind.__name__}" for kind in (*_LEARNERS.values(), Network, Tree)
)
"""What a stored panel may hold. Model files name these classes, so they must not move."""


def members(panel: str, random_state: int | None) -> dict[str, Member]:
    """Return the unfitted members of "paper" or "paper3", under their names in WEKA."""
    return {name: _LEARNERS[name](random_state) for name in _PANELS[panel]}
