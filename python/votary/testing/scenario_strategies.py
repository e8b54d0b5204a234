"""A Hypothesis strategy for scenarios."""

from __future__ import annotations

import numpy as np

from votary.extras import needs_extra
from votary.scenario import Scenario

with needs_extra("testing", "votary.testing"):
    from hypothesis import strategies as st
    from hypothesis.extra.numpy import arrays

_AWKWARD = ("=1+1", "<script>", "a,b", 'say "no"', "it's", "café", "007", "-x", "?", "{0 1}", "%")
NAMES = st.sampled_from(_AWKWARD) | st.text("ab/_.'\\\";", min_size=1, max_size=6)
"""Names that trouble a file format, a spreadsheet or a web page."""


@st.composite
def scenarios(
    draw: st.DrawFn,
    *,
    min_instances: int = 1,
    max_instances: int = 20,
    max_algorithms: int = 4,
    max_attributes: int = 4,
    timed: bool | None = None,
    names: st.SearchStrategy[str] = NAMES,
) -> Scenario:
    """Draw a small scenario, with ties, unsolved runs and missing or infinite attributes.

    ``timed`` asks for run times or for a quality measure; by default, either is drawn.
    """

    def distinct(fewest: int, most: int) -> tuple[str, ...]:
        return tuple(sorted(draw(st.sets(names, min_size=fewest, max_size=most))))

    instances, algorithms = distinct(min_instances, max_instances), distinct(1, max_algorithms)
    attributes, families = distinct(0, max_attributes), distinct(1, 6)
    count, runs = len(instances), (len(instances), len(algorithms))
    timed = draw(st.booleans()) if timed is None else timed
    cutoff = draw(st.sampled_from([0.5, 60.0, 5000.0])) if timed else None
    values = st.floats(-1e6, 1e6, width=32) if cutoff is None else st.floats(0, cutoff, width=32)
    solved = ~draw(arrays(np.bool_, runs))
    border = draw(st.integers(0, len(attributes)))
    groups = {"first": attributes[:border], "second": attributes[border:]}
    per_group = (count, len(groups))
    return Scenario(
        name="drawn",
        instances=instances,
        algorithms=algorithms,
        families=tuple(draw(st.sampled_from(families)) for _ in instances),
        performance=np.where(solved, draw(arrays(float, runs, elements=values)), cutoff or np.nan),
        solved=solved,
        cutoff=cutoff,
        maximize=not timed and draw(st.booleans()),
        feature_names=attributes,
        features=draw(arrays(float, (count, len(attributes)))),
        feature_groups=groups,
        feature_requires=draw(st.sampled_from([{}, {"second": ("first",)}])),
        feature_costs=draw(arrays(float, per_group, elements=st.floats(0, cutoff or 0))) / 4,
        presolved=draw(arrays(np.bool_, per_group, fill=st.just(False))) & timed,
    )
