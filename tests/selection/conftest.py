import pytest

import votary
from selection import toys
from votary.attributes import GROUPS, VERSION


@pytest.fixture(scope="session")
def selector():
    """A default selector on `toys.bands`. Tests must not change it."""
    return votary.Selector().fit(toys.bands())


@pytest.fixture(scope="session")
def unseen():
    return toys.bands(100, seed=1)


@pytest.fixture(scope="session")
def formulas(tmp_path_factory):
    """Forty CNF files, from small to large."""
    folder = tmp_path_factory.mktemp("formulas")
    for size in range(10, 50):
        clauses = "".join(f"{variable} -{variable + 1} 0\n" for variable in range(1, size))
        (folder / f"chain-{size}.cnf").write_text(f"p cnf {size} {size - 1}\n{clauses}")
    return sorted(folder.iterdir())


@pytest.fixture(scope="session")
def sizes(formulas):
    """Votary's own attributes of the formulas; "a" wins on the smaller half."""
    names = GROUPS["size"]
    attributes = [list(votary.features(path, names=names).values()) for path in formulas]
    runs = [[2, 500]] * 20 + [[500, 3]] * 20
    return toys.scenario(
        attributes, runs, groups={"size": names}, feature_names=names, feature_version=VERSION
    )


@pytest.fixture(scope="session")
def sized(sizes):
    return votary.Selector().fit(sizes)
