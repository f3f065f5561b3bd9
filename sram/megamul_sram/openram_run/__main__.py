"""``python -m openram_run CONFIG.py [--slow] [--unmended]`` builds one macro and writes its views."""

import gc
import sys
from types import ModuleType

import openram

from . import pin_stubs


def main(config_file: str, speed_ups: bool, mends: bool) -> None:
    # OpenRAM's timing model goes unused, and importing it would call for scikit-learn and SciPy.
    sys.modules["openram.characterizer"] = ModuleType("openram.characterizer")
    openram.init_openram(config_file)

    # These are imported only now, because OpenRAM's modules read the technology as they are imported.
    if speed_ups:
        gc.set_threshold(200_000, 20, 20)  # millions of small objects, nearly all of which stay
        from .speed_ups import blockages, gds_reader, maze, pins, spanning_tree

        for speed_up in (pins, gds_reader, blockages, spanning_tree, maze):
            speed_up.install()
    if mends:
        from .mends import fills, sense_precharge, wiring

        wiring.install()
        if openram.OPTS.words_per_row > 1:
            sense_precharge.install()

    macro = openram.sram()
    pin_stubs.check(macro.s, openram.OPTS.pin_depth_um)
    stem = openram.OPTS.output_path + openram.OPTS.output_name
    macro.gds_write(f"{stem}.gds")
    if mends:
        fills.add(f"{stem}.gds")
    macro.lef_write(f"{stem}.lef")
    macro.verilog_write(f"{stem}.v")
    macro.sp_write(f"{stem}.spice")
    macro.sp_write(f"{stem}.lvs.spice", lvs=True)
    openram.end_openram()


main(sys.argv[1], speed_ups="--slow" not in sys.argv[2:], mends="--unmended" not in sys.argv[2:])
