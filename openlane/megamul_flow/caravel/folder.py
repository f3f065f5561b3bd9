"""A signed-off wrapper, in the folders in which ChipFoundry's tools look for each view."""

import json
import re
import shutil
from pathlib import Path

from megamul_pdk import library
from megamul_rtl.caravel.bus_map import WRAPPER
from megamul_rtl.config import ChipConfig
from megamul_rtl.latch_cache import bank_words

from ..block import PhysicalBlock
from ..harden import RoutedLayout
from ..run import FlowError
from . import frames, pads

GDS = f"gds/{WRAPPER}.gds"
NETLIST = f"verilog/gl/{WRAPPER}.nl.v"
"""Without power pins, as simulators take it."""

# Where each view goes, by its suffix.
_PLACES = {
    "def": "def/{top}.def",
    "v": "verilog/gl/{top}.nl.v",
    "powered.v": "verilog/gl/{top}.v",
    "sdc": "sdc/{top}.sdc",
    "png": "signoff/{top}.png",
    **{f"{wires}.spef": f"spef/multicorner/{{top}}.{wires}.spef" for wires in ("min", "nom", "max")},
}


def check_fit(config: ChipConfig) -> None:
    """Refuse what cannot go into the wrapper, before any time goes into it."""
    banks = config.sub_cache_words // bank_words(config.sub_cache_words)
    rules = {
        'cache must be "latches", since ChipFoundry refuses OpenRAM': config.has_latches,
        f"lanes must be 1, not {config.lanes}": config.lanes == 1,
        f"port_bits must be 32, not {config.port_bits}": config.port_bits == 32,
        'moduli must be "solinas"': not config.any_modulus,
        f"cache_words must be at most 1536, not {config.cache_words}": banks <= frames.MOST_BANKS,
    }
    for rule, holds in rules.items():
        if not holds:
            raise ValueError(f"for Caravel, {rule}")


def write_user_project(block: PhysicalBlock, layout: RoutedLayout, folder: Path) -> None:
    assert layout.tile is not None
    bank = layout.tile.result.top

    def place(name: str) -> Path:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        return folder / name

    for level in (layout, layout.tile):
        top, views = level.result.top, level.views
        for suffix, name in _PLACES.items():
            shutil.copyfile(views[f"{top}.{suffix}"], place(name.format(top=top)))
        shutil.copyfile(views[f"{top}.gds"], place(f"gds/{top}.gds"))
        shutil.copyfile(views.get(f"{top}.lef") or level.steps[-1].state["lef"], place(f"lef/{top}.lef"))
    for name, view in layout.tile.views.items():
        if name.endswith(".lib"):
            shutil.copyfile(view, place(f"lib/{name}"))

    modes = pads.pad_modes(block.config)
    if faults := list(pads.pad_faults((folder / NETLIST).read_text(), modes)):
        raise FlowError(f"the wrapper does not suit its pads' modes: {'; '.join(faults[:3])}")
    sources = block.rtl.write(folder / "verilog" / "rtl")
    place("verilog/rtl/user_defines.v").write_text(pads.user_defines(modes))
    netlists = [f"verilog/gl/{top}.v" for top in (bank, WRAPPER)]
    for kind, files in (("rtl", [str(source.relative_to(folder)) for source in sources]), ("gl", netlists)):
        lines = (f"-v {re.sub('^verilog', '$(USER_PROJECT_VERILOG)', file)}\n" for file in files)
        place(f"verilog/includes/includes.{kind}.caravel_user_project").write_text("".join(lines))

    lvs = {
        "TOP_SOURCE": WRAPPER,
        "TOP_LAYOUT": "$TOP_SOURCE",
        **{name: [""] for name in ("EXTRACT_FLATGLOB", "LVS_NOFLATTEN", "LVS_IGNORE")},
        "EXTRACT_ABSTRACT": ["*__fill_*", "*__tapvpwrvgnd_*"],
        "LVS_FLATTEN": ["megamul_fill_*"],
        "LVS_SPICE_FILES": [f"$PDK_ROOT/$PDK/libs.ref/{library.NAME}/spice/{library.NAME}.spice"],
        "LVS_VERILOG_FILES": [f"$UPRJ_ROOT/{netlist}" for netlist in netlists],
        "LAYOUT_FILE": "$UPRJ_ROOT/gds/$TOP_LAYOUT.gds",
    }
    place(f"lvs/{WRAPPER}/lvs_config.json").write_text(json.dumps(lvs, indent=2) + "\n")
