"""The manual's tables of the wrapper's registers say what their definitions do."""

from pathlib import Path

from megamul_rtl.caravel.bus_map import BusFlag, BusRegister
from megamul_rtl.isa.registers import SelfTestFlag

PAGE = Path(__file__).parents[3] / "docs" / "reference" / "caravel.md"


def test_every_register_and_flag_is_listed():
    rows = [f"| 0x{each.value:X} | {each.name} | {each.meaning} |" for each in BusRegister]
    flags = (*BusFlag, *SelfTestFlag)
    rows += [f"| {each.value.bit_length() - 1} | {each.name} | {each.meaning} |" for each in flags]
    assert set(rows) <= set(PAGE.read_text(encoding="utf-8").splitlines())
