"""Result files with chosen figures, which stand in for hours of routing."""

from dataclasses import asdict

from megamul_flow.result import Result, Violations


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
            "violations": dict.fromkeys(Violations.model_fields, 0) | violations,
            **_empty_fields(),
        }
    )


def _empty_fields():
    chosen = ("block", "top", "config", "rtl_digest", "die_um", "area_mm2")
    chosen += ("synthesised_um2", "macros", "fmax_mhz", "violations")
    fields = Result.model_fields.items()
    return {name: field.annotation() for name, field in fields if name not in chosen and field.is_required()}
