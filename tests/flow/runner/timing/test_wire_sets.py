import random
import subprocess
from collections import defaultdict

import pytest

from megamul_flow import programs

NET = """*D_NET *1 7:14
*CONN
*I *5:X O
*I *6:A I
*CAP
1 *5:X 1:2:0
2 *6:A *2:4 2:4:0
3 *3:1 *6:A 4:8:0
*RES
1 *5:X *6:A 30:40:10
*END
"""


@pytest.fixture
def split(tmp_path):
    def run(spef, *sets, steady="", quick_ps=0):
        """Each set is a model, a scale for vias and one for coupling."""
        (tmp_path / "all.spef").write_text(spef)
        (tmp_path / "steady.txt").write_text(steady)
        command = [programs.path("wire_sets"), "all.spef", "steady.txt", quick_ps]
        for number, wires in enumerate(sets):
            command += [number, *wires]
        done = subprocess.run(list(map(str, command)), cwd=tmp_path, capture_output=True, text=True)
        if done.returncode:
            raise ValueError(done.stdout)
        return [(tmp_path / str(number)).read_text() for number in range(len(sets))]

    return run


def test_coupling_is_grounded_at_the_nets_own_node_and_only_vias_are_scaled(split):
    nominal, most = split("*C_UNIT 1 PF\n" + NET, (0, 1, 1), (1, 3, 1))
    assert "*CAP\n1 *5:X 1\n2 *6:A 6\n*RES\n3 *5:X *6:A 30\n*END\n" in nominal
    assert "*CAP\n1 *5:X 2\n2 *6:A 12\n*RES\n3 *5:X *6:A 60\n*END\n" in most
    assert most.startswith("*C_UNIT 1 PF\n*D_NET *1 14\n*CONN\n*I *5:X O\n")


@pytest.mark.parametrize(("steady", "farads"), [("", (6, 3, 12)), ("clock", (6, 6, 6))])
def test_coupling_is_scaled_unless_a_net_is_steady(split, steady, farads):
    files = split("*NAME_MAP\n*1 clock\n" + NET, (0, 1, 1), (0, 1, 0.5), (0, 1, 2), steady=steady)
    for file, coupled in zip(files, farads, strict=True):
        assert f"*CAP\n1 *5:X 1\n2 *6:A {coupled}\n" in file


@pytest.mark.parametrize(
    ("spef", "cause"),
    [
        (NET.removesuffix("*END\n"), "end within a net"),
        (NET.replace("30:40", "30:x"), "no number in 30:x:10"),
    ],
)
def test_a_file_that_is_cut_short_or_garbled_is_refused(split, spef, cause):
    with pytest.raises(ValueError, match=cause):
        split(spef, (0, 1, 1))


@pytest.mark.parametrize(("far_end", "joints"), [("*1:2", 1), ("*7:A", 0)])
def test_a_net_that_is_cut_between_two_loose_ends_is_joined_and_no_other(split, far_end, joints):
    pins = "*I *5:X O\n*I *6:A I\n" + "*I *7:A I\n" * (not joints)
    cut = f"*D_NET *1 0:0\n*CONN\n{pins}*RES\n1 *5:X *1:1 3:0\n2 *6:A {far_end} 4:0\n*END\n"
    (file,) = split(cut, (0, 1, 1))
    assert file.count(" 0.01\n") == file.count("*1:1 *1:2") == joints


def elmore_delays(spef, driver):
    """In ps, to every node, and the total capacitance."""
    loads, resistors = spef.split("*CAP\n")[1].removesuffix("*END\n").split("*RES\n")
    farads = defaultdict(float, {node: float(pf) for _, node, pf in map(str.split, loads.splitlines())})
    links = defaultdict(dict)
    for _, one, other, ohms in map(str.split, resistors.splitlines()):
        links[one][other] = links[other][one] = float(ohms)

    def beyond(node, parent):
        delays, total = {node: 0}, farads[node]
        for child in links[node].keys() - {parent}:
            later, load = beyond(child, node)
            delays |= {name: ps + links[node][child] * load for name, ps in later.items()}
            total += load
        return delays, total

    return beyond(driver, None)


@pytest.mark.parametrize("seed", range(3))
def test_merging_quick_nodes_keeps_the_load_and_the_delay_to_each_pin(split, seed):
    rng = random.Random(seed)
    names = [f"*{n}:A" if n % 30 == 0 else f"*1:{n}" for n in range(151)]
    pins = names[::30]
    parents = [rng.randrange(n) if n % 30 == 1 else n - 1 for n in range(1, len(names))]
    spef = "".join(
        [
            "*D_NET *1 0:0\n*CONN\n",
            *(f"*I {pin} I\n" for pin in pins),
            "*CAP\n",
            *(f"0 {name} {rng.uniform(0, 0.004)}:0\n" for name in names),
            "*RES\n",
            *(
                f"0 {names[up]} {name} {rng.uniform(1, 20)}:0\n"
                for up, name in zip(parents, names[1:], strict=True)
            ),
            "*END\n",
        ]
    )
    (whole, load), (merged, merged_load) = (
        elmore_delays(*split(spef, (0, 1, 1), quick_ps=ps), pins[0]) for ps in (0, 0.3)
    )
    assert len(pins) < len(merged) < len(whole) / 4
    assert merged_load == pytest.approx(load, rel=1e-5)
    assert [merged[pin] for pin in pins] == pytest.approx([whole[pin] for pin in pins], rel=1e-5)
