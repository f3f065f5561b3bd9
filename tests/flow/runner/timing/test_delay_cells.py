from megamul_flow.runner.timing.delay_cells import EarlyPath, chains

BUFFER, SLOW = "sky130_fd_sc_hd__buf_1", "sky130_fd_sc_hd__dlygate4sd3_1"
NEAR, NEARER = (
    EarlyPath("ff", 0.07, ["end/D", "join/A", "first/A"]),
    EarlyPath("ss", 1.5, ["end/D", "join/B"]),
)
PINS = ["end/D", "join/A", "join/B", "first/A"]


def test_paths_share_the_longest_chain_at_an_end_that_has_time():
    assert chains([NEAR, NEARER], dict.fromkeys(PINS, 3)) == {"end/D": [SLOW] * 2}


def test_each_delay_goes_just_before_its_path_meets_a_slow_one():
    room = dict.fromkeys(PINS, 3) | {"end/D": 1}
    assert chains([NEAR, NEARER], room) == {"join/A": [BUFFER] * 2, "join/B": [SLOW] * 2}


def test_with_no_time_anywhere_it_goes_where_it_does_least_harm():
    assert chains([NEAR], {"end/D": -0.2, "join/A": 0.1, "first/A": 0.1}) == {"join/A": [BUFFER] * 2}
