"""Connects a pin to a net without searching the net's other pins, of which a supply has one per bit cell."""

from typing import Any

from openram.base.hierarchy_spice import net_spice


def install() -> None:
    net_spice.connect_pin = _connect_pin


def _connect_pin(net: Any, pin: Any) -> None:
    # The search only serves to warn of a pin that is connected twice.
    net.pins.append(pin)
