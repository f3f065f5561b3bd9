"""C programs for the management core, which report what they compute and when."""

from megamul._caravel.header import firmware_files
from megamul_sim.caravel.soc import compile_firmware

_PROGRAM = """
#include "megamul.h"
#define REPORT(word) (*(volatile uint32_t*)0xF0FF0000 = (word))
{declarations}
int main(void) {{
  megamul_chip chip;
  megamul_status status = megamul_open(&chip);
  if (status != MEGAMUL_OK) return status;
  {body}
}}
"""

# Schoolbook on 32-bit limbs, with the shifts and additions that a core without a multiplier needs.
_ALONE = """
static int by_processor(void) {
  const uint32_t *x = (const uint32_t*)a, *y = (const uint32_t*)b;
  for (unsigned i = 0; i < sizeof a / 4; i++) {
    uint32_t carry = 0;
    for (unsigned j = 0; j < sizeof b / 4; j++) {
      uint64_t sum = (uint64_t)product[i + j] + carry, shifted = y[j];
      for (uint32_t bits = x[i]; bits; bits >>= 1, shifted += shifted)
        if (bits & 1) sum += shifted;
      product[i + j] = sum, carry = sum >> 32;
    }
    product[i + sizeof b / 4] = carry;
  }
  return 0;
}
"""


def program(body, declarations=""):
    files = firmware_files()
    del files["first_product.c"]
    return compile_firmware(files | {"main.c": _PROGRAM.format(body=body, declarations=declarations)})


def product_program(a: bytes, b: bytes, *, alone=False):
    """The operands lie in flash. It reports before the product, after it, and then its words."""
    words = -(-(len(a) + len(b)) // 4)
    declarations = "".join(
        f"_Alignas(4) static const uint8_t {name}[] = {{{', '.join(map(str, number))}}};\n"
        for name, number in (("a", a), ("b", b))
    )
    declarations += f"static uint32_t product[{words}];\n" + _ALONE * alone
    call = (
        "by_processor()" if alone else "megamul_multiply(&chip, (uint8_t*)product, a, sizeof a, b, sizeof b)"
    )
    body = f"""REPORT(0); status = {call}; REPORT(0);
      for (unsigned word = 0; word < {words}; word++) REPORT(product[word]);
      return status;"""
    return program(body, declarations)


def product_and_cycles(run):
    assert run.status == 0
    (start, _), (end, _), *words = run.reports
    return sum(word << 32 * place for place, (_, word) in enumerate(words)), end - start


def product_of(a: bytes, b: bytes):
    return int.from_bytes(a, "little") * int.from_bytes(b, "little")
