import numpy as np
import pytest

from votary.evaluation.intervals import Bootstrap


@pytest.mark.parametrize("n_families", [2, 3, 5, 8, 30])
def test_intervals_cover_the_truth_when_families_are_alike_within(n_families):
    rng, units = np.random.default_rng(0), np.repeat(np.arange(n_families), 20)
    bootstrap, covered = Bootstrap(units, rng), 0
    for _ in range(400):
        values = rng.normal(size=n_families)[units] + rng.normal(0, 0.1, len(units))
        _, (low, high) = bootstrap.mean(values)
        covered += low <= 0 <= high
    assert 0.89 <= covered / 400 <= 0.98


def test_many_units_give_the_normal_interval():
    rng = np.random.default_rng(0)
    values = rng.normal(size=50_000)
    _, (low, high) = Bootstrap(np.arange(len(values)), rng).mean(values)
    assert high - low == pytest.approx(2 * 1.96 / len(values) ** 0.5, rel=0.1)


def test_a_gain_on_one_family_alone_is_not_significant():
    units = np.repeat(np.arange(20), 50)
    _, (low, _) = Bootstrap(units, np.random.default_rng(0)).mean((units == 0) * 1.0)
    assert low <= 0
