"""``python -m openram_run CONFIG.py [--stock]`` builds one macro and writes its views."""

import gc
import sys
from types import ModuleType

import openram

from . import pin_stubs


def main(config_file: str, stock: bool) -> None:
    # OpenRAM's timing model goes unused, and importing it would call for scikit-learn and SciPy.
    sys.modules["openram.characterizer"] = ModuleType("openram.characterizer")
    openram.init_openram(config_file)

    if not stock:
        gc.set_threshold(200_000, 20, 20)  # millions of small objects, nearly all of which stay
        # Only now, because OpenRAM's modules read the technology as they are imported.
        from . import blockages, gds_reader, maze, pins, spanning_tree

        for speed_up in (pins, gds_reader, blockages, spanning_tree, maze):
            speed_up.install()

    macro = openram.sram()
    pin_stubs.check(macro.s, openram.OPTS.pin_depth_um)
    stem = openram.OPTS.output_path + openram.OPTS.output_name
    macro.gds_write(f"{stem}.gds")
    macro.lef_write(f"{stem}.lef")
    macro.verilog_write(f"{stem}.v")
    macro.sp_write(f"{stem}.spice")
    macro.sp_write(f"{stem}.lvs.spice", lvs=True)
    openram.end_openram()


main(sys.argv[1], stock="--stock" in sys.argv[2:])
