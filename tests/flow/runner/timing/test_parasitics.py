from io import StringIO

import pytest

from megamul_flow.runner.timing import parasitics
from megamul_flow.runner.timing.parasitics import WireSet

RULES = """LayerCount 6
DensityRate 1  0

DensityModel 0
Metal 2 RESOVER 0
DIST count 2 width 0.14
0 0 0 0.0012
0 0.3 0 0.0012
END DIST
Metal 2 OVER 0
DIST count 1 width 0.14
0.14 7e-05 1e-05 0.0012
END DIST
END DensityModel 0
"""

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


def technology(sheet, *cuts):
    vias = zip(("mcon", "via", "via2", "via3"), cuts, strict=True)
    layers = {"met1": f"RPERSQ {sheet}", **dict(vias)}
    return "".join(f"LAYER {name}\n  RESISTANCE {ohms} ;\nEND {name}\n" for name, ohms in layers.items())


def test_each_model_takes_its_resistance_from_the_technology_and_keeps_its_capacitance():
    rules = parasitics.combined_rules([RULES] * 2, [technology(sheet, 1, 1, 1, 1) for sheet in (0.14, 0.28)])
    lines = rules.splitlines()
    assert "DensityRate 3  0 1 2" in lines
    assert [line.split()[-1] for line in lines if line.startswith("0 0.3")] == ["0.001", "0.002", "0"]
    assert lines.count("0.14 7e-05 1e-05 0.0012") == 3


def test_the_via_furthest_from_nominal_stands_for_all():
    nominal = technology(1, 10, 4, 4, 4)
    assert parasitics.via_scale(technology(1, 20, 12, 8, 8), nominal) == 3
    assert parasitics.via_scale(technology(1, 5, 1, 2, 2), nominal) == 0.25
    assert parasitics.via_scale(nominal, nominal) == 1


def test_coupling_is_grounded_at_the_nets_own_node_and_only_vias_are_scaled():
    files = [StringIO(), StringIO()]
    parasitics.split(StringIO("*C_UNIT 1 PF\n" + NET), {files[0]: WireSet(0, 1), files[1]: WireSet(1, 3)})
    assert "*CAP\n1 *5:X 1\n2 *6:A 6\n*RES\n3 *5:X *6:A 30\n*END\n" in files[0].getvalue()
    assert "*CAP\n1 *5:X 2\n2 *6:A 12\n*RES\n3 *5:X *6:A 60\n*END\n" in files[1].getvalue()
    assert files[1].getvalue().startswith("*C_UNIT 1 PF\n*D_NET *1 14\n*CONN\n*I *5:X O\n")


@pytest.mark.parametrize(("steady", "farads"), [((), (6, 0, 12)), (["clock"], (6, 6, 6))])
def test_coupling_is_scaled_unless_a_net_is_steady(steady, farads):
    files = {StringIO(): WireSet(0, 1, coupling) for coupling in (1, 0, 2)}
    parasitics.split(StringIO("*NAME_MAP\n*1 clock\n" + NET), files, steady)
    for file, coupled in zip(files, farads, strict=True):
        assert f"*CAP\n1 *5:X 1\n2 *6:A {coupled}\n" in file.getvalue()


def test_a_file_that_is_cut_short_is_refused():
    with pytest.raises(ValueError, match="end within a net"):
        parasitics.split(StringIO(NET.removesuffix("*END\n")), {StringIO(): WireSet(0, 1)})


@pytest.mark.parametrize(("far_end", "joints"), [("*1:2", 1), ("*7:A", 0)])
def test_a_net_that_is_cut_between_two_loose_ends_is_joined_and_no_other(far_end, joints):
    pins = "*I *5:X O\n*I *6:A I\n" + "*I *7:A I\n" * (not joints)
    cut = f"*D_NET *1 0:0\n*CONN\n{pins}*RES\n1 *5:X *1:1 3:0\n2 *6:A {far_end} 4:0\n*END\n"
    file = StringIO()
    parasitics.split(StringIO(cut), {file: WireSet(0, 1)})
    assert file.getvalue().count(" 0.01\n") == file.getvalue().count("*1:1 *1:2") == joints


def test_the_wires_of_the_outputs_come_with_just_their_names():
    output = NET.replace("*1 ", "*9 ").replace("*I *6:A I", "*P result O")
    kept = parasitics.of_outputs(f"*NAME_MAP\n*1 inner\n*5 driver\n*9 result\n{NET}{output}")
    assert kept.split() == f"*NAME_MAP *5 driver *9 result {output}".split()
