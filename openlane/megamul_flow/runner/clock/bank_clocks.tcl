# Part of clock_tree.tcl. Each bank has a small tree of its own, which reaches the write channel through the slot beside
# its macro. So the macro shares nearly all of its clock's way with the registers that it talks to.

# In ns. Together they cover the macro's hold time, which saves two delay cells on each bit of write data.
set macro_lead 0.45
set write_lag 0.4

proc bank_branch {macro gate sinks} {
    lassign [lmap clock {clk1 clk0} { slot_end $macro $clock }] top foot
    set net [buffer $::clock clkbuf_16 $top]

    set branches {}
    foreach sink $sinks { lappend sides([expr {[channel_of [lrange $sink 1 2]] eq [channel_of $top]}]) $sink }
    lappend branches [grow $net $top $sides(1)]
    set down [buffer $net clkbuf_16 $top]
    lappend branches [list [input_for $down] [list [grow [buffer $down clkbuf_16 $foot] $foot $sides(0) {} -$::write_lag]]]

    [$gate findITerm CLK] connect $net
    set pulses [[$gate findITerm GCLK] getNet]
    set behind [list [grow $pulses $top [dict get [unhook $pulses] registers]]]
    lassign [lmap clock {clk0 clk1} { $macro findITerm $clock }] write read
    $write connect [buffer $pulses clkbuf_16 $top]
    lappend behind [list [input_for [$write getNet]] {} $write $::macro_lead]
    lappend behind [lead_to $pulses $top [list $read {} $read $::macro_lead]]
    return [list [input_for $net] [list {*}$branches [list [$gate findITerm CLK] $behind]]]
}
