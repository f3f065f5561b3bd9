"""One extraction for all corners of the wires: the rules that ask for it. ``wire_sets`` makes the files.

OpenRCX spends its time finding each wire's neighbours, and can apply several models as it does so. It gives
vias their nominal resistance in all of them. So a last model, with none in its wires, shows the vias' share.
"""

import re
from collections.abc import Mapping, Sequence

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
