"""Components that are exported as modules of their own."""

import functools
import re
from typing import Any, Self

from amaranth.lib import wiring


def snake_case(name: str) -> str:
    """``SubCache`` becomes ``sub_cache``, and ``SyncFIFO`` ``sync_fifo``."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower().strip("_")


class Block(wiring.Component):
    """A component that talks to its parent through its signature alone.

    It is exported as the module ``megamul_<module_name>``, whose ports are the signature's, with ``clk`` and
    ``rst`` if it uses them. Blocks of one class built from equal arguments are elaborated once. Under any
    other platform, Amaranth's simulator included, it is a plain component.
    """

    recipe: str
    """The class and the constructor's arguments, which must decide the hardware."""

    late_reset: Any = None
    """The parent's reset some cycles later, which the export gives to a far block in its place."""

    gated_clock: Any = None
    """The output of a ``ClockGate``, which the export gives to the block in place of ``clk``."""

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        block: Self = super().__new__(cls, src_loc_at=1)
        block.recipe = repr((cls.__module__, cls.__qualname__, id(cls), args, kwargs))
        # A repr may be an address, which is unique only while its object lives.
        block._arguments = args, kwargs
        return block

    def __init_subclass__(cls) -> None:
        if plain := vars(cls).get("elaborate"):

            @functools.wraps(plain)
            def elaborate(self: Block, platform: Any) -> Any:
                if hasattr(platform, "instantiate") and platform.current is not self:
                    return platform.instantiate(self)
                return plain(self, platform)

            cls.elaborate = elaborate

    @property
    def module_name(self) -> str:
        """The module's name without the prefix. Different hardware under one name is numbered from 2."""
        return snake_case(type(self).__name__)

    def verilog(self, name: str) -> str | None:
        """Override to write the module ``name`` out, for what Amaranth cannot say. It must take ``clk``."""
        return None
