from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from megamul_flow import floorplan

SIZES = st.tuples(st.floats(100, 900), st.floats(100, 900))


@given(logic=st.floats(0, 5e6), size=SIZES, count=st.integers(0, 32))
def test_macros_stand_apart_inside_the_core_and_leave_the_logic_its_room(logic, size, count):
    width, height = size
    plan = floorplan.plan(logic, {f"macro_{i}": size for i in range(count)})
    left, bottom, right, top = plan.core

    assert len(plan.macros) == count
    for x, y in plan.macros.values():
        assert left + 50 < x < x + width < right - 50
        assert bottom + 50 < y < y + height < top - 50
    for (x0, y0), (x1, y1) in combinations(plan.macros.values(), 2):
        assert abs(x0 - x1) > width + 50 or abs(y0 - y1) > height + 50
    macros_top = max((y + height for _, y in plan.macros.values()), default=bottom)
    assert (right - left) * (top - macros_top + floorplan.ROW_HEIGHT) >= logic


def test_a_die_of_logic_alone_is_square_and_wastes_little():
    plan = floorplan.plan(250_000, {})
    assert 500 < plan.width < 515
    assert 500 < plan.height < 525
