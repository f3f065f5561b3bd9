"""The accelerator as sky130 cells."""

from megamul_flow.block import LOGIC_MHZ, PhysicalBlock
from megamul_flow.synthesis import Synthesis, synthesise
from megamul_rtl.karatsuba.config import KaratsubaConfig
from megamul_sim.karatsuba.hosts import accelerator_design


def synthesised(sizes: KaratsubaConfig) -> Synthesis:
    """The netlist that ``megamul harden --block karatsuba`` starts from."""
    return synthesise(PhysicalBlock("karatsuba", accelerator_design(sizes), LOGIC_MHZ, None, sizes.ports))
