from megamul_flow.runner.timing import parasitics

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


def test_the_wires_of_the_outputs_come_with_just_their_names():
    output = NET.replace("*1 ", "*9 ").replace("*I *6:A I", "*P result O")
    kept = parasitics.of_outputs(f"*NAME_MAP\n*1 inner\n*5 driver\n*9 result\n{NET}{output}")
    assert kept.split() == f"*NAME_MAP *5 driver *9 result {output}".split()
