# Follows clock_and_ports.sdc, for a level whose clock tree is several ns deep, and replaces its port delays.
#
# Inputs arrive `input_share` of a period after the clock reaches this level's registers (`rst` may have its own
# `reset_share`), and outputs are due `output_share` before it does. One register stands for them all, so the timer
# follows its arrival at every corner as the tree is built, and nothing has to be measured here.
set registers [lmap pin [sta::sort_by_full_name [get_pins */CLK]] {
    expr {[string match *dlclk* [[[$pin instance] cell] name]] ? [continue] : $pin}
}]
set border [list -clock clk -reference_pin [lindex $registers [expr {[llength $registers] / 2}]]]

unset_input_delay -clock clk $inputs
unset_output_delay -clock clk [all_outputs]
set_input_delay {*}$border [expr {$input_share * $period}] $inputs
set_output_delay {*}$border [expr {$output_share * $period}] [all_outputs]
if {[info exists reset_share]} { set_input_delay {*}$border [expr {$reset_share * $period}] [get_ports rst] }

# `rst` also gates each VALID output, and that path is timed like any other. But the output stream leaves at the far
# end of the spine, so its VALID gets two cycles. No edge that counts can see the difference: the stream's sink is in
# the same reset when `rst` rises, and the register behind the gate stays low for several cycles after it falls.
set far_valid [get_ports -quiet m_axis_data_tvalid]
if {[llength $far_valid]} {
    set_multicycle_path -setup 2 -from [get_ports rst] -to $far_valid
    set_multicycle_path -hold 1 -from [get_ports rst] -to $far_valid
}

# A tile's number is strapped, so it has long settled.
set straps [get_ports -quiet {number number[*]}]
if {[llength $straps]} { set_input_delay {*}$border -max [expr {-4 * $period}] $straps }
