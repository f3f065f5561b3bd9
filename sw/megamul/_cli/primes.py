"""``megamul primes``: moduli for transforms and for the lightweight multipliers."""

from itertools import islice

import click

from megamul._cli import _console, _options
from megamul._numbers.primes import MAX_BITS, negacyclic_root, primes_near, primes_of_size
from megamul_rtl.arithmetic.signed_binary import formula, signed_terms

MAX_COUNT = 10_000


@click.command()
@click.option("--bits", type=int, metavar="B", help=f"Exactly B bits, largest first.  [default: {MAX_BITS}]")
@click.option("--near", type=int, metavar="K", help="Either side of 2^K, nearest first, in place of --bits.")
@click.option("--length", default=32_768, show_default=True, metavar="N", help="The transform's length.")
@click.option("--weight", type=int, metavar="W", help="Only lightweight primes of at most W terms.")
@click.option(
    "--count", type=click.IntRange(1, MAX_COUNT), default=12, show_default=True, help="The most to list."
)
@_options.json
def command(
    bits: int | None, near: int | None, length: int, weight: int | None, count: int, as_json: bool
) -> None:
    """Find primes that allow a negacyclic transform of length N.

    Each is 1 modulo 2N, and comes with a root of unity of order 2N. A lightweight prime q is 2^k + d, where
    d is 1 give or take a few powers of two, and d^2 < q.
    """
    if near is None:
        bits = MAX_BITS if bits is None else bits
        search, size = primes_of_size(bits, length, weight), f"of {bits} bits"
    elif bits is None:
        search, size = primes_near(near, length, weight), f"near 2^{near}"
    else:
        raise ValueError("give --bits or --near, not both")
    primes = list(islice(search, count))
    if not primes:
        kind = "prime" if weight is None else f"lightweight prime of at most {weight} terms"
        advice = "a larger size or a shorter --length" + ("" if weight is None else ", or a higher --weight")
        raise ValueError(f"no {kind} {size} is 1 modulo {2 * length:,}; try {advice}")

    # Decimal strings, since many JSON readers round a number to 53 bits.
    rows = [
        {
            "prime": str(prime),
            "bits": prime.bit_length(),
            "weight": len(signed_terms(prime)),
            "root": str(negacyclic_root(prime, length)),
            "form": formula(prime),
        }
        for prime in primes
    ]
    if as_json:
        _console.print_json({"length": length, "primes": rows})
    else:
        _console.print_table(list(rows[0]), ([*map(str, row.values())] for row in rows), align=">>>><")
    if len(primes) < count:
        _console.note(f"There are no more than these {len(primes)}." if primes[1:] else "There is no other.")
