"""A tile's Liberty model, from the measurements of ``port_timing.tcl``.

OpenSTA's own writer leaves the tile's clock tree underated in setup and hold checks, counts the constraints'
driving cell as part of the tile, and ignores the slews of inputs and clock. All three can flatter a border.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from .slacks import Table

SLEWS = (0.03, 0.12, 0.3, 0.75, 1.5)
"""ns, at an input or the clock's pin. The last is the limit of the cells behind it."""

LOADS = (0.001, 0.01, 0.03, 0.08, 0.2, 0.5)
"""pF, beyond an output."""

_NEVER = -100.0  # ns of setup and hold for an input that the tile does not use
_EDGES = ("rise", "fall")


def liberty(
    cell: str,
    corner: str,
    rows: Table,
    *,
    phases: tuple[float, float, float],
    derates: Mapping[str, float],
) -> str:
    """The chip derates delays but not checks, so the ``min`` and ``max`` derates are taken out of delays."""
    # How much later than at the first slew the clock arrives, early and late.
    tree = [dict(zip(("min", "max"), map(float, times), strict=True)) for times in rows["tree"]]
    lag = {bound: [times[bound] - tree[0][bound] for times in tree] for bound in ("min", "max")}
    required, launched = defaultdict(list), defaultdict(list)
    for port, edge, setup, hold in rows["required"]:
        required[port, edge].append((float(setup), float(hold)))
    for port, edge, bound, time, slew in rows["launched"]:
        launched[port, edge, bound].append((float(time), float(slew)))

    def checks(port: str) -> Iterator[str]:
        points = {edge: required[port, edge] or [(_NEVER, _NEVER)] * len(SLEWS) for edge in _EDGES}
        setups = {e: [[setup - late for setup, _ in points[e]] for late in lag["min"]] for e in _EDGES}
        holds = {e: [[hold + late for _, hold in points[e]] for late in lag["max"]] for e in _EDGES}
        for kind, tables in (("setup_rising", setups), ("hold_rising", holds)):
            yield _arc(kind, (_table(f"{edge}_constraint", "check", tables[edge]) for edge in _EDGES))

    def launch(port: str, bound: str) -> Iterator[str]:
        yield f'sdf_cond : "{bound}";'  # or the timer takes the early and the late arc for the same one
        for edge in _EDGES:
            if points := launched[port, edge, bound]:
                delays = [[(time + late) / derates[bound] for time, _ in points] for late in lag[bound]]
                yield _table(f"cell_{edge}", "delay", delays)
                yield _table(f"{edge}_transition", "delay", [[slew for _, slew in points]] * len(SLEWS))

    pins = {}
    for port, least, most in rows["input"]:
        pins[port] = [
            "direction : input;",
            f"capacitance : {float(most):.5f};",
            f"max_transition : {SLEWS[-1]};",
        ]
        if port == "clk":
            pins[port] += _clock_arcs(rows, phases)
        else:
            loads = f"({float(least):.5f}, {float(most):.5f})"
            pins[port] += [*(f"{edge}_capacitance_range {loads};" for edge in _EDGES), *checks(port)]
    for port, value in rows["output"]:
        pins[port] = ["direction : output;", f"max_capacitance : {LOADS[-1]};"]
        if value in ("0", "1"):
            pins[port].append(f'function : "{value}";')
        elif any(launched[port, edge, "max"] for edge in _EDGES):
            pins[port] += [_arc("rising_edge", launch(port, bound)) for bound in ("min", "max")]
    return _library(cell, corner, pins)


def _clock_arcs(rows: Table, phases: tuple[float, float, float]) -> Iterator[str]:
    """Inner paths become limits on the clock, so the chip checks them at the duty cycle it delivers."""

    def limits(kind: str, rise: float, fall: float) -> str:
        values = zip(_EDGES, (rise, fall), strict=True)
        return _arc(kind, (_table(f"{edge}_constraint", "scalar", [[value]]) for edge, value in values))

    high, low, cycle = phases
    earliest, _, latest = map(float, rows["clock"][0])
    yield "clock : true;"
    yield limits("min_pulse_width", high, low)
    yield limits("minimum_period", cycle, cycle)
    for bound, time in (("min", earliest), ("max", latest)):
        kind = [f"timing_type : {bound}_clock_tree_path;", "timing_sense : positive_unate;"]
        yield _group("timing ()", [*kind, *(_table(f"cell_{edge}", "scalar", [[time]]) for edge in _EDGES)])


def _library(cell: str, corner: str, pins: Mapping[str, Sequence[str]]) -> str:
    buses: dict[str, dict[int, str]] = defaultdict(dict)
    types, ports = [], []
    for name, lines in pins.items():
        if bit := re.fullmatch(r"(.+)\[(\d+)]", name):
            buses[bit[1]][int(bit[2])] = name
        else:
            ports.append(_group(f'pin ("{name}")', lines))
    for bus, bits in buses.items():
        shape = f"bit_width : {len(bits)}; bit_from : {max(bits)}; bit_to : {min(bits)};"
        types.append(_group(f'type ("{bus}")', ["base_type : array; data_type : bit;", shape]))
        members = [_group(f'pin ("{name}")', pins[name]) for name in bits.values()]
        direction = pins[bits[min(bits)]][0]
        ports.append(_group(f'bus ("{bus}")', [f'bus_type : "{bus}";', direction, *members]))

    def template(name: str, first: str, second: str, index: Sequence[float]) -> str:
        axes = [f"index_1 ({_numbers(SLEWS)});", f"index_2 ({_numbers(index)});"]
        return _group(
            f"lu_table_template ({name})", [f"variable_1 : {first};", f"variable_2 : {second};", *axes]
        )

    thresholds = {"input": 50, "output": 50, "slew_lower": 20, "slew_upper": 80}
    header = [
        'delay_model : table_lookup; time_unit : "1ns"; capacitive_load_unit (1, pf);',
        'voltage_unit : "1V"; current_unit : "1mA"; leakage_power_unit : "1nW";',
        'pulling_resistance_unit : "1kohm";',
        *(f"{name}_threshold_pct_{edge} : {share};" for name, share in thresholds.items() for edge in _EDGES),
        template("check", "related_pin_transition", "constrained_pin_transition", SLEWS),
        template("delay", "input_net_transition", "total_output_net_capacitance", LOADS),
    ]
    body = _group(f'cell ("{cell}")', ["is_macro_cell : true; dont_use : true;", *ports])
    return _group(f'library ("{cell}__{corner}")', [*header, *types, body]) + "\n"


def _arc(kind: str, lines: Iterable[str]) -> str:
    return _group("timing ()", ['related_pin : "clk";', f"timing_type : {kind};", *lines])


def _table(name: str, template: str, values: Iterable[Iterable[float]]) -> str:
    return f"{name} ({template}) {{ values ({', '.join(map(_numbers, values))}); }}"


def _numbers(values: Iterable[float]) -> str:
    return '"' + ", ".join(f"{value:.4f}" for value in values) + '"'


def _group(title: str, lines: Iterable[str]) -> str:
    return "\n".join([f"{title} {{", *("  " + line.replace("\n", "\n  ") for line in lines), "}"])
