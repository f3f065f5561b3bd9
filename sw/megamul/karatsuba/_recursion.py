"""The host's levels of Karatsuba's recursion: additions only, on limbs whose carries can wait.

Arrays are indexed by sub-product and then by coefficient. Each level triples the sub-products, as low, high
and middle, so the 2s in a sub-product's number in base 3 count its middle products.
"""

import numpy as np

from megamul_sim.karatsuba.planes import Limbs


def split(polynomial: Limbs, levels: int) -> Limbs:
    parts = polynomial[np.newaxis]
    for _ in range(levels):
        low, high = np.split(parts, 2, axis=1)
        parts = np.concatenate([low, high, low + high])
    return parts


def join(products: Limbs) -> Limbs:
    """The whole product. A level multiplies a limb by at most 4, so 32-bit limbs last for 15 levels."""
    while len(products) > 1:
        low, high, middle = np.split(products, 3)
        half = (products.shape[1] + 1) // 2
        products = np.concatenate([low, np.zeros_like(low[:, :1]), high], axis=1)
        products[:, half : 3 * half - 1] += middle - low - high
    return np.asarray(products[0])
