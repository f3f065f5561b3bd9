"""The Verilog that joins a plan's macros into one sub-cache."""

from .plan import Plan
from .rendering import render

MODULE = "megamul_sub_cache"


def verilog(plan: Plan, name: str = MODULE) -> str:
    """A module with the name, ports and behaviour of the exported behavioural one, which it replaces."""
    top, inner = plan.address_bits - 1, plan.macro.address_bits
    if plan.deep == 1:
        spare = inner - plan.address_bits  # the smallest macro is deeper than the smallest sub-cache
        select_bits, word = "", (f"{{{spare}'b0, @}}" if spare else "@")
    elif plan.macro.words.bit_count() == 1:
        select_bits, word = f"[{top}:{inner}]", f"@[{inner - 1}:0]"
    else:  # then the macros are a power of two in number, and take the words in turn
        select_bits, word = f"[{top - inner}:0]", f"@[{top}:{top - inner + 1}]"
    return render(
        "sub_cache.v",
        name=name,
        plan=plan,
        select_bits=select_bits,
        word=lambda address: word.replace("@", address),
    )
