"""Result files with chosen figures, which stand in for hours of routing."""

import json
from dataclasses import asdict, replace

from megamul_flow import signoff
from megamul_flow.result import Result, Violations
from megamul_flow.synthesis import synthesise


def layout(block, config, *, area_mm2, cells_mm2, tt, ss, macros=0, rtl_digest="", **violations):
    return Result.model_validate(
        {
            "block": block,
            "top": "megamul",
            "config": asdict(config),
            "rtl_digest": rtl_digest,
            "die_um": (1000, 1000 * area_mm2),
            "area_mm2": area_mm2,
            "synthesised_um2": {"": cells_mm2 * 1e6},
            "macros": {"macro": macros} if macros else {},
            "fmax_mhz": {"tt": tt, "ss": ss},
            "clock_mhz": tt,
            "slow_clock_mhz": ss,
            "violations": dict.fromkeys(Violations.model_fields, 0) | violations,
            **_empty_fields(),
        }
    )


def tiled(config, *, die_um=(3000, 3000), tile_um=(2500, 1500), tt=130, tile_tt=140):
    """A chip of tiles. At each level the slow clock is half of the typical."""

    def level(block, size, mhz, **fields):
        area_mm2 = size[0] * size[1] / 1e6
        plain = layout(block, config, area_mm2=area_mm2, cells_mm2=0.24, tt=mhz, ss=mhz / 2, macros=4)
        return plain.model_copy(update={"die_um": size, **fields})

    return level("chip", die_um, tt, tile=level("tile", tile_um, tile_tt))


def with_metrics(block, real, folder, metrics):
    """A real layout, judged as if its last step had ended with these metrics."""
    state = real.steps[-1].state
    state["metrics"] |= metrics
    (folder / "state_out.json").write_text(json.dumps(state))
    steps = [*real.steps[:-1], replace(real.steps[-1], folder=folder)]
    result = signoff.measure(block, synthesise(block), steps, {}, 1, real.result.tile)
    return replace(real, result=result, steps=steps)


def _empty_fields():
    chosen = ("block", "top", "config", "rtl_digest", "die_um", "area_mm2")
    chosen += ("synthesised_um2", "macros", "fmax_mhz", "violations", "clock_mhz", "target_mhz")
    fields = Result.model_fields.items()
    return {name: field.annotation() for name, field in fields if name not in chosen and field.is_required()}
