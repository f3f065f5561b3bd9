"""Multiplying and dividing by a lightweight modulus q = 2^k + d with shifts, chosen at run time."""

from amaranth import Cat, Const, Module, Mux, Value
from amaranth.lib import data

from .carry_save import Row
from .integer_products import add_rows
from .pipeline import delay, wire
from .signed_binary import MAX_WEIGHT, MIN_WEIGHT, highest_shift, is_lightweight, signed_terms

_LEVELS = 2
"""The full adders that fit in a cycle after a shifter."""


class Form(data.StructLayout):
    """q = 2^exponent + 1 + the terms that are present, for q below ``2^width`` with ``weight`` terms."""

    def __init__(self, width: int, weight: int) -> None:
        if not MIN_WEIGHT <= weight <= MAX_WEIGHT:
            raise ValueError(
                f"a lightweight multiplier's weight must be from {MIN_WEIGHT} to {MAX_WEIGHT}, not {weight}"
            )
        self.width, self.weight = width, weight
        term = data.StructLayout(
            {"shift": range(max(2, highest_shift(width) + 1)), "negative": 1, "present": 1}
        )
        super().__init__({"exponent": range(width + 1), "terms": data.ArrayLayout(term, weight - 2)})

    def encode(self, modulus: int) -> int:
        """The bits that describe a modulus."""
        if not is_lightweight(modulus, self.weight):
            raise ValueError(
                f"{modulus} is not a lightweight modulus of at most {self.weight} terms; "
                f"`megamul primes --weight {self.weight}` lists some"
            )
        top, *middle, _ = signed_terms(modulus)
        terms = [{"shift": shift, "negative": sign < 0, "present": 1} for sign, shift in middle]
        return int(self.const({"exponent": top.shift, "terms": terms}).as_bits())


def _negated_if_positive(term: data.View, magnitude: Value, width: int) -> Row:
    """Minus the term's share. That is one too small for a positive term, being a complement."""
    complement = Mux(term.present & ~term.negative, (1 << width) - 1, 0)
    return Row(Mux(term.present, magnitude[:width], 0) ^ complement)


def estimate_quotient(m: Module, dividend: Value, form: data.View) -> Value:
    """``floor(dividend / q)`` or up to two less, two cycles later, for a dividend below q^2.

    The result is two bits wider than q, and wraps if it is negative. It is ``dividend * (2^k - d) / 2^2k``,
    which is short by less than 1.2. Cutting V and each shifted copy of it loses less than 0.8 more.
    """
    width, weight = form.shape().width, form.shape().weight
    fraction = (weight + 1).bit_length()
    v_width = width + 2 + fraction
    v = delay(m, (dividend.shift_left(fraction) >> form.exponent)[: v_width - 1], 1, name="v")

    rows = [Row(v), Row(~Cat((v >> form.exponent)[: fraction + 1], Const(0, width + 1)))]
    for term in form.terms:
        distance = delay(m, (form.exponent - term.shift)[: len(form.exponent)], 1, name="distance")
        rows.append(
            _negated_if_positive(term, (v >> distance)[: highest_shift(width) + 1 + fraction], v_width)
        )
    return add_rows(m, rows, v_width, levels=_LEVELS, name="quotient")[fraction:]


def subtract_multiple(m: Module, minuend: Value, quotient: Value, form: data.View) -> Value:
    """``minuend - quotient * q``, wrapped to the minuend's width, one cycle later."""
    width = len(minuend)
    quotient = wire(m, quotient | Const(0, width), "multiple")
    complements = 2 + sum(term.present & ~term.negative for term in form.terms)
    rows = [Row(minuend), Row(complements), Row(~quotient), Row(~(quotient << form.exponent)[:width])]
    rows += [_negated_if_positive(term, quotient << term.shift, width) for term in form.terms]
    return add_rows(m, rows, width, levels=_LEVELS, name="remainder")
