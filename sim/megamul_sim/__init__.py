"""The back ends that run commands: a model, the RTL and the gate-level netlist.

Private: the public interface is the ``megamul`` package and command.
"""

import pkgutil
from typing import Any

from megamul_rtl.config import ChipConfig

from .backend import Backend

BACKENDS = {"model": "model:ModelBackend", "rtl": "rtl:RtlBackend", "gates": "gates:GatesBackend"}


def open_backend(name: str, config: ChipConfig, **options: Any) -> Backend:
    """Power up a coprocessor. Only the chosen back end is imported: Numba and Amaranth are slow to load."""
    if name not in BACKENDS:
        raise ValueError(f"there is no back end {name!r}; choose from {', '.join(BACKENDS)}")
    backend: Backend = pkgutil.resolve_name(f"{__name__}.{BACKENDS[name]}")(config, **options)
    return backend
