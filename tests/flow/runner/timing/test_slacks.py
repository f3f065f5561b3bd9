import pytest

from megamul_flow.runner.timing import slacks


@pytest.fixture
def limits(tmp_path):
    """Slacks at a period of 10 ns."""
    figures = tmp_path / "figures.tsv"
    rows = ["setup rise rise 1 1.5", "setup fall rise 0.5 1", "setup input rise 0.4 0.4", "pulse high 4 0.5"]
    figures.write_text("\n".join([*rows, "pulse low 2 0.5", "pulse cycle 3 1"]).replace(" ", "\t"))
    found = slacks.read_rows(figures)
    return slacks.groups(found, "setup") + slacks.pulses(found)


def test_slack_counts_for_more_where_a_path_has_less_of_the_period(limits):
    assert slacks.shortest_period(limits, 10) == pytest.approx(9)
    assert slacks.shortest_period([limit for limit in limits if limit.inner], 10) == pytest.approx(8.5)


def test_each_phase_of_the_clock_takes_the_worse_of_its_paths_and_its_pulses(limits):
    assert slacks.shortest_phases(limits, 10) == pytest.approx((1, 4, 8.5))
