"""Published instances, against the counts that the formats' own parsers give."""

import csv
import itertools

import pytest

from votary import read_instance
from votary.instances import find_instances, format_of

# Syntax examples that the reference parser accepts although they mean nothing.
MALFORMED = {"c_connection_element", "c_cumulative", "c_packing_binpacking", "c_packing_knapsack"}
MAX_PAIRS = 20_000


@pytest.mark.slow
def test_every_published_instance_agrees_with_its_reference(shared):
    folder = shared / "data" / "instances"
    with (folder / "reference.csv").open() as file:
        references = {row["file"]: row for row in csv.DictReader(file)}
    paths = find_instances(folder)
    assert paths.keys() == references.keys()

    for name, path in paths.items():
        instance, reference = read_instance(path), references[name]
        assert format_of(path) == name.partition("/")[0]
        assert ("unknown" in instance.kinds()) == (path.stem in MALFORMED), name
        scopes = instance.core.scopes()
        counts = {"constraints": instance.n_constraints}
        if "alias" not in reference["note"]:
            counts |= {"variables": instance.n_variables, "total_arity": sum(map(len, scopes))}
            if sum(len(scope) ** 2 for scope in scopes) < MAX_PAIRS:
                pairs = (itertools.combinations(sorted(scope), 2) for scope in scopes)
                counts["edges"] = len(set(itertools.chain(*pairs)))
        expected = {column: int(reference[column] or count) for column, count in counts.items()}
        assert counts == expected, name
