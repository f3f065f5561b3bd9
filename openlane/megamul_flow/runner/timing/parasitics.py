"""One extraction for all corners of the wires: the rules that ask for it, and the SPEF files made from it.

OpenRCX spends its time finding each wire's neighbours, and can apply several models as it does so. It gives
vias their nominal resistance in all of them. So a last model, with none in its wires, shows the vias' share.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import count
from operator import add
from typing import NamedTuple, TextIO

_METALS = ("li1", "met1", "met2", "met3", "met4", "met5")
_SIGNAL_CUTS = ("mcon", "via", "via2", "via3")
_JOINT_OHMS = 0.01

_Resistor = tuple[str, str, list[float]]


class WireSet(NamedTuple):
    """``coupling`` is the Miller factor: 0 if every neighbour switches along with a net, and 2 if against."""

    model: int
    via_scale: float
    coupling: float = 1


def combined_rules(rules: Sequence[str], technologies: Sequence[str]) -> str:
    """A model from each of ``rules`` with the resistances of its technology LEF, and then one with none."""
    ohms = [_resistances(technology) for technology in technologies]
    pairs = [*zip(rules, ohms, strict=True), (rules[0], dict.fromkeys(_METALS, 0.0))]
    indices = " ".join(map(str, range(len(pairs))))
    header = rules[0][: rules[0].index("DensityRate")] + f"DensityRate {len(pairs)}  {indices}\n"
    return "\n".join([header, *(_model(index, *pair) for index, pair in enumerate(pairs))])


def via_scale(technology: str, nominal: str) -> float:
    """How far a corner's vias are from nominal. The kind that is furthest stands for all."""
    ohms, usual = _resistances(technology), _resistances(nominal)
    ratios = [ohms[cut] / usual[cut] for cut in _SIGNAL_CUTS]
    return max(ratios) if max(ratios) > 1 else min(ratios)


def split(spef: Iterable[str], files: Mapping[TextIO, WireSet], steady: Collection[str] = ()) -> None:
    """Write a SPEF for each kind of wires. Coupling is grounded just as the timer would, which halves it.

    In a file that scales the coupling, the nets named in ``steady`` are as the first file has them.
    """
    lines, usual, numbers = iter(spef), next(iter(files.values())), set()
    for line in lines:
        if not line.startswith("*D_NET"):
            if steady and len(words := line.split()) == 2 and words[1] in steady:  # in the map of names
                numbers.add(words[0])
            for file in files:
                file.write(line)
            continue
        _, net, _ = line.split()
        sections = _sections(lines)
        resistors = [(a, b, _values(ohms)) for _, a, b, ohms in map(str.split, sections["*RES"])]
        nodes = [pin.split()[1] for pin in sections["*CONN"]] + [n for *ends, _ in resistors for n in ends]
        if len(resistors) == len(set(nodes)) - 2:
            resistors += _lost_joint(resistors, nodes, len(sections["*CONN"]))
        loads = _loads(nodes, sections["*CAP"])

        for file, wires in files.items():
            model, scale, coupling = usual if wires.coupling != 1 and net in numbers else wires
            farads = {node: own[model] + coupling * shared[model] for node, (own, shared) in loads.items()}
            number = count(1)
            text = [f"*D_NET {net} {sum(farads.values()):.6g}\n*CONN\n", *sections["*CONN"], "*CAP\n"]
            text += [f"{next(number)} {node} {value:.6g}\n" for node, value in farads.items()]
            text += ["*RES\n"]
            text += [
                f"{next(number)} {a} {b} {r[model] + (scale - 1) * r[-1]:.6g}\n" for a, b, r in resistors
            ]
            file.write("".join(text) + "*END\n")


def _lost_joint(resistors: Sequence[_Resistor], nodes: Sequence[str], pins: int) -> list[_Resistor]:
    """Where wires overlap at a via, OpenRCX may cut a net in two, each part with a loose end there.

    ``nodes`` are the net's pins, and then the ends of its resistors. A real gap is for LVS to find.
    """
    loose = [node for node, times in Counter(nodes).items() if times == 1 and node not in nodes[:pins]]
    part, size = set(nodes[:1]), 0
    while size < len(part):
        size = len(part)
        part.update(*((a, b) for a, b, _ in resistors if a in part or b in part))
    ends = [[node for node in loose if (node in part) == inside] for inside in (True, False)]
    return [(ends[0][-1], ends[1][0], [_JOINT_OHMS] * len(resistors[0][2]))] if all(ends) else []


def _loads(nodes: Iterable[str], capacitors: Iterable[str]) -> dict[str, list[list[float]]]:
    """Each node's capacitance in every model: to ground, and to other nets."""
    ours, loads = set(nodes), {}
    for _, *ends, field in map(str.split, capacitors):
        farads, kind = _values(field), len(ends) - 1
        for node in ends:
            if node in ours:
                if node not in loads:
                    loads[node] = [[0.0] * len(farads)] * 2
                loads[node][kind] = list(map(add, loads[node][kind], farads))
    return loads


def _sections(lines: Iterator[str]) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {"*CONN": [], "*CAP": [], "*RES": []}
    for line in lines:
        if (word := line.rstrip()) == "*END":
            return sections
        if word in sections:
            section = sections[word]
        else:
            section.append(line)
    raise ValueError("the extracted parasitics end within a net")


def _values(field: str) -> list[float]:
    return list(map(float, field.split(":")))


def _resistances(technology: str) -> dict[str, float]:
    """Ohms for a square of each metal, or for one cut."""
    layers = re.findall(r"^LAYER (\w+)(.*?)^END \1", technology, re.MULTILINE | re.DOTALL)
    found = ((name, re.search(r"RESISTANCE (?:RPERSQ )?([\d.]+)", body)) for name, body in layers)
    return {name: float(ohms[1]) for name, ohms in found if ohms}


def _model(index: int, rules: str, ohms_per_square: Mapping[str, float]) -> str:
    def resistances(table: re.Match[str]) -> str:
        per_nm = ohms_per_square[_METALS[int(table["metal"]) - 1]] / float(table["width"]) / 1000
        return table["head"] + re.sub(r"\S+$", f"{per_nm:.6g}", table["rows"], flags=re.MULTILINE)

    model = rules[rules.index("DensityModel 0") :].replace("DensityModel 0", f"DensityModel {index}")
    head = r"(?P<head>Metal (?P<metal>\d) RESOVER 0\nDIST count \d+ width (?P<width>\S+)\n)"
    return re.sub(head + r"(?P<rows>(?:\d.*\n)*)", resistances, model)


def of_outputs(spef: str) -> str:
    """A SPEF of only the nets that drive output ports."""
    head, *nets = spef.split("\n*D_NET ")
    kept = "".join(f"\n*D_NET {net}" for net in nets if re.search(r"\n\*P \S+ O", net))
    used = set(re.findall(r"\*\d+", kept))
    lines = (line for line in head.split("\n") if not re.match(r"\*\d", line) or line.split()[0] in used)
    return "\n".join(lines) + kept + "\n"
