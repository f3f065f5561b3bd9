"""The ports that a host sees, on the coprocessor and on the accelerator alike."""

from typing import Any

from amaranth.lib.wiring import In, Member, Out

from megamul_rtl.front_end.register_file import AXI_LITE, outside_reset


def host_ports(port_bits: int) -> dict[str, Member]:
    """AXI4-Stream for commands, data in and data out, and AXI4-Lite for the registers."""
    return {
        "s_axis_cmd_tvalid": In(1),
        "s_axis_cmd_tready": Out(1),
        "s_axis_cmd_tdata": In(32),
        "s_axis_data_tvalid": In(1),
        "s_axis_data_tready": Out(1),
        "s_axis_data_tdata": In(port_bits),
        "m_axis_data_tvalid": Out(1),
        "m_axis_data_tready": In(1),
        "m_axis_data_tlast": Out(1),
        "m_axis_data_tdata": Out(port_bits),
        **{f"s_axil_{name}": member for name, member in AXI_LITE.items()},
    }


def stream_wires(chip: Any, commands: Any, data_in: Any, data_out: Any) -> list[Any]:
    """The assignments that join the chip's three AXI4-Stream ports to these streams."""
    return [
        commands.valid.eq(chip.s_axis_cmd_tvalid),
        commands.payload.eq(chip.s_axis_cmd_tdata),
        chip.s_axis_cmd_tready.eq(commands.ready),
        data_in.valid.eq(chip.s_axis_data_tvalid),
        data_in.payload.eq(chip.s_axis_data_tdata),
        chip.s_axis_data_tready.eq(data_in.ready),
        chip.m_axis_data_tvalid.eq(outside_reset(data_out.valid)),
        chip.m_axis_data_tdata.eq(data_out.payload.data),
        chip.m_axis_data_tlast.eq(data_out.payload.last),
        data_out.ready.eq(chip.m_axis_data_tready),
    ]
