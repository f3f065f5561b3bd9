import random

import numpy as np
import pytest

from megamul_flow.runner.power import currents
from megamul_flow.runner.power.mesh import Extent, Mesh, node_drops
from megamul_pdk import library


def test_elimination_agrees_with_a_dense_solve():
    rng, size = random.Random(1), 60
    network = {node: {} for node in range(size)}
    for node in range(1, size):
        for other in {rng.randrange(node), rng.randrange(node)}:
            network[node][other] = network[other][node] = rng.uniform(0.1, 10)
    drawn = {node: rng.random() for node in range(1, size)}
    matrix = np.zeros((size, size))
    for node, links in network.items():
        matrix[node, list(links)] = [-siemens for siemens in links.values()]
        matrix[node, node] = sum(links.values())

    drops = node_drops(network, drawn)

    assert [drops[node] for node in drawn] == pytest.approx(
        np.linalg.solve(matrix[1:, 1:], [*drawn.values()])
    )


def rail_under_straps(*straps):
    """A rail of 1 Ω a µm, and 2 Ω up to each strap that is fed."""
    mesh = Mesh()
    mesh.add_wire("met1", Extent(0, -0.25, 100, 0.25), 0.5)
    for x in straps:
        mesh.add_feed("met4", Extent(x - 1, -10, x + 1, 10))
        mesh.add_via("met1", "met2", x, 0, 1.5)
        mesh.add_via("met2", "met4", x, 0, 0.5)
    return mesh


def test_a_load_between_two_straps_draws_from_both():
    mesh = rail_under_straps(10, 90)
    mesh.load_wire("met1", 30, 0, 0.001, "busy")
    mesh.load_wire("met1", 100, 0, 0, "idle")
    drops, faults = mesh.solve()
    assert drops == pytest.approx({"busy": 0.001 * 22 * 62 / 84, "idle": 0.001 * 22 / 84 * 2})
    assert not faults


def test_loads_add_up_along_a_rail_with_one_strap():
    mesh = rail_under_straps(0)
    mesh.load_wire("met1", 60, 0, 0.002, "far")
    mesh.load_wire("met1", 20, 0, 0.001, "near")
    assert mesh.solve()[0] == pytest.approx({"near": 0.003 * 22, "far": 0.003 * 22 + 0.002 * 40})


def test_wires_that_meet_on_one_layer_are_joined():
    mesh = Mesh()
    mesh.add_wire("met5", Extent(0, 0, 100, 2), 1)
    mesh.add_wire("met5", Extent(100, 0, 300, 2), 1)
    mesh.add_feed("met5", Extent(0, -50, 10, 50))
    mesh.load_wire("met5", 200, 1, 1, "tile")
    assert mesh.solve()[0] == pytest.approx({"tile": 95}, rel=1e-4)


def test_whatever_is_not_fed_is_named():
    mesh = rail_under_straps(10)
    mesh.add_wire("met1", Extent(0, 5, 100, 5.5), 0.5)
    mesh.add_via("met4", "met5", 500, 500, 1)
    mesh.load_via("met4", 500, 500, 1, "macro")
    mesh.load_wire("met1", 50, 2, 1, "stray")
    assert mesh.solve()[1] == [
        "stray is on no wire",
        "macro is on a via that is not fed",
        "met1 at (0, 5, 100, 5.5) is not fed",
    ]


def test_each_current_is_held_against_its_own_limit():
    mesh = rail_under_straps(10, 90)
    mesh.load_wire("met1", 30, 0, 0.0084, "busy")
    mesh.solve()
    vias = [currents.Via("", "", cut, 2, 0, x, 0) for x in (10, 90) for cut in ("via", "via3")]
    found = currents.stresses(mesh, vias, {"via": 0.001, "via3": 0.01, "met1": 0.004})
    assert [(each.layer, each.x, each.share) for each in found] == [
        ("via", 10, pytest.approx(3.1)),
        ("via3", 10, pytest.approx(0.31)),
        ("via", 90, pytest.approx(1.1)),
        ("via3", 90, pytest.approx(0.11)),
        ("met1", 10, pytest.approx(3.1)),
    ]
    assert [is_fed for _, is_fed in mesh.via_currents()] == [False, True, False, True]


def test_every_layer_of_the_mesh_has_a_limit_in_the_technology(sky130):
    most = currents.limits(library.lefs()[0].read_text())
    assert {*(f"met{n}" for n in range(1, 6)), "via", "via2", "via3", "via4"} <= most.keys()
    assert (most["met5"], most["via"]) == pytest.approx((0.01017, 0.00029))
