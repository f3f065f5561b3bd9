"""The ports that a host sees, on the coprocessor and on the accelerator alike."""

from amaranth.lib.wiring import In, Member, Out

from megamul_rtl.front_end.register_file import AXI_LITE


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
