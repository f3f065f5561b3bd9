"""The host's own arithmetic, for keys and constants: the same programs, on a model that nobody counts."""

import dataclasses

from megamul._driver.device import Device
from megamul_rtl.config import PRESETS
from megamul_sim import open_backend

_CHIP = PRESETS["fhe"]


def host_device(lanes: int = _CHIP.lanes) -> Device:
    """A spectrum's order depends on the lanes alone, so its spectra suit any chip with as many."""
    config = dataclasses.replace(_CHIP, lanes=lanes)
    return Device(config, lambda: open_backend("model", config))
