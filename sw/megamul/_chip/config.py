"""A configuration as users hold it. The generator has its own, which is free to change."""

from dataclasses import asdict, dataclass

from megamul._inputs.scalars import native
from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths import datapath_of


@dataclass(frozen=True, kw_only=True)
class Config:
    """One coprocessor. A configuration that cannot be built raises ``ValueError``.

    Attributes:
        lanes: Tiles: a power of two from 1 to 64.
        cache_words: 64-bit words of cache: 2^k or 3·2^k.
        port_bits: Width of each data stream.
        link_stages: Pipeline registers on every wire that runs between tiles or to the hub.
        twiddle_factor: Whether a transform can scale its twiddles, at the cost of one shared multiplier.
        moduli: ``"solinas"``, or ``"any"`` for lanes that also work modulo any number below 2^62.
        datapath: ``"radix2"``, a stage to a pass, or ``"high_radix"``, a transform in two passes.
        cache: What the cache is made of: ``"openram"`` macros, or standard-cell ``"latches"``.
        self_test: Whether the chip can run March C− on its cache.
        scan: Whether the registers of its Caravel project form scan chains.
    """

    lanes: int
    cache_words: int
    port_bits: int
    link_stages: int
    twiddle_factor: bool
    moduli: str = "solinas"
    datapath: str = "radix2"
    cache: str = "openram"
    self_test: bool = False
    scan: bool = False

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            object.__setattr__(self, name, native(value))
        chip_config(self)

    @property
    def any_modulus(self) -> bool:
        return chip_config(self).any_modulus

    @property
    def lane_bits(self) -> int:
        """log2 of the lane count."""
        return chip_config(self).lane_bits

    @property
    def pair_words(self) -> int:
        """Words that the tiles read or write in one cycle."""
        return chip_config(self).pair_words

    @property
    def sub_cache_words(self) -> int:
        """Depth of each of a tile's memories."""
        return datapath_of(chip_config(self)).memories.words

    @property
    def max_log_length(self) -> int:
        """log2 of the longest power-of-two vector that the cache holds."""
        return chip_config(self).max_log_length

    @property
    def beat_slots(self) -> int:
        """32-bit slots in a beat of either data stream."""
        return chip_config(self).beat_slots


def chip_config(config: Config) -> ChipConfig:
    return ChipConfig(**asdict(config))


def public_config(config: ChipConfig) -> Config:
    return Config(**asdict(config))
