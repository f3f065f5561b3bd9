"""The configurations, besides the presets, that tests may simulate. Each costs a Verilator build."""

from megamul_rtl.config import PRESETS, ChipConfig

# Between them: ports narrower and wider than a pair, and passes both too short and long enough to overlap.
SMALL_CHIPS = {
    "mini": PRESETS["mini"],
    "2 lanes": ChipConfig(
        lanes=2, cache_words=1024, port_bits=1024, link_stages=0, twiddle_factor=False, moduli="any"
    ),
    "4 lanes": ChipConfig(lanes=4, cache_words=4096, port_bits=512, link_stages=2, twiddle_factor=True),
    "8 lanes": ChipConfig(lanes=8, cache_words=768, port_bits=64, link_stages=1, twiddle_factor=False),
}

# Between them: a port narrower than a piece and one at full width, and an even and an odd count of row bits.
SMALL_HIGH_RADIX = {
    "mini_turbo": PRESETS["mini_turbo"],
    "4 tiles": ChipConfig(
        lanes=4, cache_words=3072, port_bits=128, link_stages=1, twiddle_factor=True, datapath="high_radix"
    ),
}
