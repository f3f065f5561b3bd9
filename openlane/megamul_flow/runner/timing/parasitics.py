"""One extraction for all corners of the wires: the rules that ask for it, and the SPEF files made from it.

OpenRCX spends its time finding each wire's neighbours, and can apply several models as it does so. It gives
vias their nominal resistance in all of them. So a last model, with none in its wires, shows the vias' share.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import TextIO

_METALS = ("li1", "met1", "met2", "met3", "met4", "met5")
_SIGNAL_CUTS = ("mcon", "via", "via2", "via3")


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


def split(spef: Iterable[str], files: Sequence[TextIO], via_scales: Sequence[float]) -> None:
    """Write each model's SPEF. Coupling is grounded just as the timer would, which halves the file."""
    lines = iter(spef)
    for line in lines:
        if not line.startswith("*D_NET"):
            for file in files:
                file.write(line)
            continue
        _, net, totals = line.split()
        sections = _sections(lines)
        resistors = [(a, b, _values(ohms)) for _, a, b, ohms in map(str.split, sections["*RES"])]
        nodes = [pin.split()[1] for pin in sections["*CONN"]] + [n for *ends, _ in resistors for n in ends]
        grounded: dict[str, list[list[float]]] = {node: [] for node in nodes}
        for _, *ends, farads in map(str.split, sections["*CAP"]):
            for node in ends:
                if node in grounded:
                    grounded[node].append(_values(farads))
        sums = {node: list(map(sum, zip(*parts, strict=True))) for node, parts in grounded.items() if parts}

        for model, (file, scale) in enumerate(zip(files, via_scales, strict=True)):
            number = count(1)
            text = [f"*D_NET {net} {totals.split(':')[model]}\n*CONN\n", *sections["*CONN"], "*CAP\n"]
            text += [f"{next(number)} {node} {farads[model]:.6g}\n" for node, farads in sums.items()]
            text += ["*RES\n"]
            text += [
                f"{next(number)} {a} {b} {r[model] + (scale - 1) * r[-1]:.6g}\n" for a, b, r in resistors
            ]
            file.write("".join(text) + "*END\n")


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
