"""AXI wants every VALID low during reset, which begins before the clock does."""

import pytest

from megamul_pdk.tools import IVERILOG, VVP
from megamul_rtl.karatsuba.config import KaratsubaConfig
from megamul_sim.karatsuba.hosts import accelerator_design
from megamul_sim.verilog import chip_design
from small_chips import SMALL_CHIPS

BENCH = """
module bench;
  wire [2:0] valid;
  {top} chip(.clk(1'b0), .rst(1'b1), .m_axis_data_tvalid(valid[0]), .s_axil_bvalid(valid[1]),
             .s_axil_rvalid(valid[2]));
  initial #1 $display("valid=%b", valid);
endmodule
"""

DESIGNS = {
    "coprocessor": lambda: chip_design(SMALL_CHIPS["mini"]),
    "accelerator": lambda: accelerator_design(KaratsubaConfig(hardware_levels=1, host_levels=1, leaf=2)),
}


@pytest.mark.parametrize("name", DESIGNS)
def test_every_valid_is_low_before_the_first_edge(name, tmp_path):
    design = DESIGNS[name]()
    (tmp_path / "bench.v").write_text(BENCH.format(top=design.top))
    IVERILOG.run("-s", "bench", "-o", "bench.vvp", "bench.v", *design.write(tmp_path), cwd=tmp_path)
    assert "valid=000" in VVP.run("bench.vvp", cwd=tmp_path)
