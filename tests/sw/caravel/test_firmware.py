"""The C driver, on VexRiscv's RTL beside the wrapper's."""

import random

import pytest

from caravel_programs import product_and_cycles, product_of, product_program, program
from megamul._caravel.header import firmware_files
from megamul_rtl.caravel.wrapper import export_wrapper
from megamul_rtl.config import PRESETS
from megamul_rtl.isa.encoding import COMMAND_BEATS
from megamul_rtl.isa.registers import Error
from megamul_rtl.isa.rows.commands import FIELD_BITS, FIELD_OFFSETS
from megamul_sim.backend import SimulatorError
from megamul_sim.caravel.soc import compile_firmware, rtl_soc, run_firmware

TOO_LARGE, HALTED, REFUSED = 3, 4, 5


@pytest.fixture(scope="module")
def run():
    soc = rtl_soc(export_wrapper(PRESETS["caravel"]))
    return lambda firmware, cycles=300_000: run_firmware(soc, firmware, most_cycles=cycles)


def test_the_example_passes_its_self_test_and_its_product(run):
    done = run(compile_firmware(firmware_files()))
    assert done.status == 0
    assert done.stack_bytes <= 200


@pytest.mark.parametrize(("a_bytes", "b_bytes"), [(1, 1), (6, 6), (7, 5), (2, 301), (96, 96), (640, 640)])
def test_a_product_is_right(run, a_bytes, b_bytes):
    numbers = random.Random(a_bytes)
    a, b = numbers.randbytes(a_bytes), numbers.randbytes(b_bytes)
    assert product_and_cycles(run(product_program(a, b)))[0] == product_of(a, b)


def test_the_chip_beats_the_processor_alone(run):
    a, b = (random.Random(seed).randbytes(32) for seed in range(2))
    helped, alone = (product_and_cycles(run(product_program(a, b, alone=alone), 10**6)) for alone in (0, 1))
    assert helped[0] == alone[0] == product_of(a, b)
    assert 4 * helped[1] < alone[1]


def test_an_empty_operand_gives_zero_and_a_long_one_is_refused(run):
    body = """static uint8_t product[4];
      const uint8_t* flash = (const uint8_t*)0x10000000;
      product[2] = product[3] = 9;
      REPORT(megamul_multiply(&chip, product, flash, 0, flash, 3));
      REPORT(product[2] | product[3] << 8);
      REPORT(megamul_multiply(&chip, product, flash, 769, flash, 768));
      REPORT(megamul_multiply(&chip, product, flash, -1, flash, 2));
      return MEGAMUL_REGISTER(COMMANDS);"""
    done = run(program(body))
    assert ([word for _, word in done.reports], done.status) == ([0, 9 << 8, TOO_LARGE, TOO_LARGE], 0)


def test_an_illegal_command_and_a_read_of_nothing_are_reported_and_opening_recovers(run):
    body = """static megamul_command nothing;
      uint32_t word;
      megamul_send(&nothing);
      REPORT(megamul_get(&word));
      REPORT(MEGAMUL_REGISTER(ERROR));
      megamul_open(&chip);
      REPORT(MEGAMUL_REGISTER(OUTPUT));
      REPORT(megamul_put(1));
      megamul_open(&chip);
      return megamul_put(1);"""
    done = run(program(body))
    assert ([word for _, word in done.reports], done.status) == ([HALTED, Error.OPCODE, 0, REFUSED], 0)


def test_the_header_puts_every_field_where_the_encoder_does(run):
    values = {
        name: random.Random(name).getrandbits(bits) | 1 << bits - 1 for name, bits in FIELD_BITS.items()
    }
    body = "static megamul_command command;" + "".join(
        f"megamul_set{'_wide' * (value >= 2**32)}(&command, MEGAMUL_FIELD_{name.upper()}, {value}ull);"
        for name, value in values.items()
    )
    done = run(
        program(f"{body} for (int i = 0; i < {COMMAND_BEATS}; i++) REPORT(command.beats[i]); return 0;")
    )
    found = sum(word << 32 * beat for beat, (_, word) in enumerate(done.reports))
    assert found == sum(value << FIELD_OFFSETS[name] for name, value in values.items())


def test_the_bench_stops_a_program_that_leaves_its_ram(run):
    with pytest.raises(SimulatorError, match="an access to nothing"):
        run(program("return *(volatile uint32_t*)1536;"))
