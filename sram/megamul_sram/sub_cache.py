"""The Verilog that joins a plan's macros into one sub-cache."""

from collections.abc import Mapping

from .plan import Plan
from .rendering import render

MODULE = "megamul_sub_cache"
DEEP_MODULE = "megamul_deep_sub_cache"


def with_macros(files: Mapping[str, str], plan: Plan) -> dict[str, str]:
    """A design's Verilog files, with the plan's macros in place of its behavioural sub-cache."""
    if f"{DEEP_MODULE}.v" in files:
        others = {name: text for name, text in files.items() if name != f"{MODULE}.v"}
        return others | {f"{DEEP_MODULE}.v": verilog(plan, registered=True)}
    return {**files, f"{MODULE}.v": verilog(plan)}


def verilog(plan: Plan, *, registered: bool = False) -> str:
    """The twin of ``SubCache``, or if ``registered`` of ``DeepSubCache``: its name, ports and behaviour."""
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
        name=DEEP_MODULE if registered else MODULE,
        registered=registered,
        plan=plan,
        select_bits=select_bits,
        word=lambda address: word.replace("@", address),
    )
