import pytest

from megamul_rtl.solinas import PAPER_LENGTH, PAPER_ROOT, P, root_of_unity


def test_the_roots_are_the_papers():
    assert root_of_unity(PAPER_LENGTH) == PAPER_ROOT
    assert [root_of_unity(order) for order in (12, 192, 384)] == [2**16, 2, (2**72 - 2**24) % P]


@pytest.mark.parametrize("order", [6, 3 << 17, 3 << 32])
def test_a_root_has_exactly_its_order(order):
    root = root_of_unity(order)
    assert [pow(root, order // divisor, P) == 1 for divisor in (1, 2, 3)] == [True, False, False]


def test_an_order_that_the_hardware_lacks_is_refused():
    with pytest.raises(ValueError, match=r"must divide 3\*2\^32, and 5 does not"):
        root_of_unity(5)
