"""What distinguishes one coprocessor from another, and the named presets."""

from dataclasses import dataclass, fields

MAX_LANES = 64
MAX_CACHE_WORDS = 1 << 20
MAX_LINK_STAGES = 8
MAX_LATCH_WORDS = 1 << 14
CACHES = ("openram", "latches")
DATAPATHS = ("radix2", "high_radix")
MODULI = ("solinas", "any")
PORT_WIDTHS = (32, 64, 128, 256, 512, 1024)


class ConfigError(ValueError):
    """A configuration that cannot be built. The message names the field and the rule."""


@dataclass(frozen=True, kw_only=True)
class ChipConfig:
    """One coprocessor, as the generator sees it. It is validated here, once.

    Attributes:
        lanes: Butterflies per cycle: a power of two from 1 to 64.
        cache_words: 64-bit words of cache, which is also the longest transform: 2^k or 3·2^k.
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
        if self.moduli not in MODULI:
            raise ConfigError(f'moduli must be "solinas" or "any", not {self.moduli!r}')
        if self.datapath not in DATAPATHS:
            raise ConfigError(f'datapath must be "radix2" or "high_radix", not {self.datapath!r}')
        if self.cache not in CACHES:
            raise ConfigError(f'cache must be "openram" or "latches", not {self.cache!r}')
        for field in fields(self):
            value = getattr(self, field.name)
            if type(value) is not field.type:
                kind = "true or false" if field.type is bool else "a whole number"
                raise ConfigError(f"{field.name} must be {kind}, not {value!r}")
        if not 1 <= self.lanes <= MAX_LANES or self.lanes.bit_count() != 1:
            raise ConfigError(f"lanes must be a power of two from 1 to {MAX_LANES}, not {self.lanes}")
        words = self.cache_words
        if words < 1 or words // (words & -words) not in (1, 3):
            raise ConfigError(f"cache_words must be 2^k or 3*2^k, not {words}")
        least = max(1024 if self.any_modulus else 64, 16 * self.lanes)
        if not least <= words <= MAX_CACHE_WORDS:
            raise ConfigError(
                f"cache_words must be from {least} to {MAX_CACHE_WORDS} "
                f"with lanes = {self.lanes}{' and any modulus' * self.any_modulus}, not {words}"
            )
        if self.has_latches and not 32 * self.lanes <= words <= MAX_LATCH_WORDS:
            raise ConfigError(
                f"with latches, cache_words must be from {32 * self.lanes} to {MAX_LATCH_WORDS} "
                f"for lanes = {self.lanes}, not {words}"
            )
        if self.port_bits not in PORT_WIDTHS:
            raise ConfigError(f"port_bits must be a power of two from 32 to 1024, not {self.port_bits}")
        if not 0 <= self.link_stages <= MAX_LINK_STAGES:
            raise ConfigError(f"link_stages must be from 0 to {MAX_LINK_STAGES}, not {self.link_stages}")
        if self.datapath == "high_radix":
            self._check_high_radix()

    def _check_high_radix(self) -> None:
        """Every twiddle inside a pass must be a power of two, which bounds the tiles and their rows."""
        lanes, words = self.lanes, self.cache_words
        least, most = 48 * lanes * max(4, lanes), 6144 * lanes
        rules = {
            f"lanes must be from 2 to 16, not {lanes}": 2 <= lanes <= 16,
            f"cache_words must be 3*2^k from {least} to {most} for lanes = {lanes}, not {words}": (
                words % 3 == 0 and least <= words <= most
            ),
            f"port_bits must be at most {32 * lanes} for lanes = {lanes}, not {self.port_bits}": (
                self.port_bits <= 32 * lanes
            ),
            "twiddle_factor must be true": self.twiddle_factor,
            'moduli must be "solinas"': not self.any_modulus,
            'cache must be "openram"': not self.has_latches,
            "self_test and scan must be false": not (self.self_test or self.scan),
        }
        for rule, holds in rules.items():
            if not holds:
                raise ConfigError(f"with the high_radix datapath, {rule}")

    @property
    def any_modulus(self) -> bool:
        return self.moduli == "any"

    @property
    def has_latches(self) -> bool:
        return self.cache == "latches"

    @property
    def lane_bits(self) -> int:
        """log2 of the lane count: the number of stages that cross tiles."""
        return self.lanes.bit_length() - 1

    @property
    def pair_words(self) -> int:
        """Words in two rows, which the tiles read or write in one cycle."""
        return 2 * self.lanes

    @property
    def sub_cache_words(self) -> int:
        """Depth of each of the ``2 * lanes`` sub-caches."""
        return self.cache_words // self.pair_words

    @property
    def max_log_length(self) -> int:
        """log2 of the longest power-of-two transform."""
        return self.cache_words.bit_length() - 1

    @property
    def beat_slots(self) -> int:
        """32-bit slots in a beat of either data stream. A digit takes one slot, a word two."""
        return self.port_bits // 32


PRESETS = {
    "mini": ChipConfig(lanes=1, cache_words=384, port_bits=32, link_stages=0, twiddle_factor=False),
    "shuttle": ChipConfig(lanes=2, cache_words=4096, port_bits=32, link_stages=0, twiddle_factor=True),
    "caravel": ChipConfig(
        lanes=1,
        cache_words=1024,
        port_bits=32,
        link_stages=0,
        twiddle_factor=False,
        cache="latches",
        self_test=True,
        scan=True,
    ),
    "paper": ChipConfig(lanes=4, cache_words=98_304, port_bits=512, link_stages=2, twiddle_factor=True),
    "fast": ChipConfig(lanes=16, cache_words=98_304, port_bits=512, link_stages=2, twiddle_factor=True),
    "fhe": ChipConfig(
        lanes=16, cache_words=131_072, port_bits=512, link_stages=2, twiddle_factor=True, moduli="any"
    ),
    "turbo": ChipConfig(
        lanes=16, cache_words=98_304, port_bits=512, link_stages=2, twiddle_factor=True, datapath="high_radix"
    ),
    "mini_turbo": ChipConfig(
        lanes=2, cache_words=384, port_bits=32, link_stages=0, twiddle_factor=True, datapath="high_radix"
    ),
}
DEFAULT_PRESET = "fast"
