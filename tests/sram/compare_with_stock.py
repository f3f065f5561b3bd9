"""Runs OpenRAM as shipped, which takes minutes. pytest collects this file only when it is named."""

from megamul_sram.compiler import run_openram
from sram import stock_layout


def test_the_speed_ups_change_no_view(tmp_path):
    macro = stock_layout.MACRO
    stock, fast = (tmp_path / name / macro.name for name in ("stock", "fast"))
    run_openram(macro, stock.parent, speed_ups=False, mends=False)
    run_openram(macro, fast.parent, mends=False)

    for stem in (stock, fast):
        assert stock_layout.digest(stem.with_suffix(".gds")) == stock_layout.DIGEST
    for suffix in (".lef", ".v"):
        assert fast.with_suffix(suffix).read_text() == stock.with_suffix(suffix).read_text()
    for suffix in (".spice", ".lvs.spice"):  # subcircuits come in another order on every run
        lines = [sorted(stem.with_suffix(suffix).read_text().splitlines()) for stem in (stock, fast)]
        assert lines[0] == lines[1]
