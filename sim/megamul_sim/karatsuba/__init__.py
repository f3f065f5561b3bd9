"""The Karatsuba accelerator's three back ends. Each one's ``config`` is a coprocessor with the same ports."""

import pkgutil
from typing import Any

from megamul_rtl.karatsuba.config import KaratsubaConfig

from ..backend import Backend

_BACKENDS = {"model": "model:Model", "rtl": "hosts:Rtl", "gates": "hosts:Gates"}


def open_accelerator(name: str, config: KaratsubaConfig, **options: Any) -> Backend:
    """Power up an accelerator. The options are those of the coprocessor's back end of that name."""
    backend: Backend = pkgutil.resolve_name(f"{__name__}.{_BACKENDS[name]}")(config, **options)
    return backend
