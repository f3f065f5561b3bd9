"""Runs an algorithm that is written for rows on polynomials in host memory."""

from collections.abc import Callable, Hashable
from functools import cache, lru_cache
from typing import Any, NamedTuple

from megamul._driver.device import Device
from megamul._driver.program import padded
from megamul._ring.cyclotomic import Cyclotomic
from megamul._ring.plans import RingPlan
from megamul._ring.residues import Domain, Residues, Shape
from megamul._ring.rows import Polynomial, ResidueRow, Trace, Value
from megamul_rtl.config import ChipConfig
from megamul_rtl.isa.layout import Words


class _Argument:
    def __init__(self, number: int) -> None:
        self.number = number


_argument = cache(_Argument)
"""One object for each number, so that outlines hash and compare quickly."""


class _Listed(tuple[Hashable, ...]):
    """A list among the arguments. Its type stands first, or it would equal a constant tuple."""


class _Returned(NamedTuple):
    primes: tuple[int, ...]
    domain: Domain
    values: list[Value]


def run(device: Device, ring: Cyclotomic, algorithm: Callable[..., Any], *arguments: Any) -> Any:
    """``algorithm(*arguments)``, with a ``Polynomial`` for each ``Residues``, both going in and coming out.

    Those may lie in lists at any depth. Every other argument is a constant, and must be hashable. An operand
    that recurs is the same ``Polynomial`` each time.
    """
    config, operands = device.config, dict[Residues, _Argument]()
    outlines, given, shapes = _outline(list(arguments), operands), list[Words](), list[Shape]()
    for operand in operands:
        shape, rows = operand.as_operand(ring.length, config.lanes)
        shapes.append(shape)
        given += rows
    if ring.degree % config.pair_words:
        given = [padded(row, config.pair_words) for row in given]
    plan, results = _planned(config, ring, algorithm, outlines, tuple(shapes))
    with device.operation():
        return _filled(results, plan.run(device, given), ring.degree, config.lanes)


def _outline(argument: Any, operands: dict[Residues, _Argument]) -> Any:
    if type(argument) is list:
        return _Listed([list, *[_outline(each, operands) for each in argument]])
    return operands.setdefault(argument, _argument(len(operands))) if type(argument) is Residues else argument


def _filled(result: Any, memory: list[Words], degree: int, lanes: int) -> Any:
    if type(result) is list:
        return [_filled(each, memory, degree, lanes) for each in result]
    rows = [memory[value.number] for value in result.values]
    if not result.domain and len(rows[0]) > degree:
        rows = [row[:degree] for row in rows]
    return Residues(result.primes).learn(result.domain, lanes, rows)


@lru_cache(maxsize=256)
def _planned(
    config: ChipConfig,
    ring: Cyclotomic,
    algorithm: Callable[..., Any],
    outlines: _Listed,
    shapes: tuple[Shape, ...],
) -> tuple[RingPlan, Any]:
    trace, wanted = Trace(ring, config), set[Value]()
    polynomials = [_given(trace, *shape) for shape in shapes]

    def argument(outline: Any) -> Any:
        if isinstance(outline, _Listed):
            return [argument(each) for each in outline[1:]]
        return polynomials[outline.number] if isinstance(outline, _Argument) else outline

    def result(returned: Any) -> Any:
        if not isinstance(returned, dict):
            return [result(each) for each in returned]
        (domain,) = {row.domain for row in returned.values()}
        values = [value for row in returned.values() for value in row.settle().terms]
        wanted.update(values)
        return _Returned(tuple(returned), domain, values)

    results = result(algorithm(*argument(outlines)))
    return RingPlan(trace, wanted), results


def _given(trace: Trace, primes: tuple[int, ...], domains: tuple[Domain, ...]) -> Polynomial:
    polynomial: Polynomial = {}
    for domain in domains:
        for prime in primes:
            row = ResidueRow(trace, prime, domain, {trace.value(trace.words(domain), prime, given=True): 1})
            polynomial.setdefault(prime, row).also(row)
    return polynomial
