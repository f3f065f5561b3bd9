# Building and measuring a clock network. Places are in nm and times in ns.

set span 600000 ;# of wire that one buffer drives
set pad_delay 0.093 ;# of a clkbuf_2, the one size that delays both edges alike
set buffers 0

proc arrival {pin} {
    set vertex [lindex [[sta::find_pin [[$pin getInst] getName]/[[$pin getMTerm] getName]] vertices] 0]
    lassign [$vertex arrivals_clk rise [get_clocks clk] rise] early late
    return [expr {($early + $late) / 2 * 1e9}]
}
proc place_of {pin} { return [lrange [$pin getAvgXY] 1 2] }
proc distance {a b} { return [expr {abs([lindex $a 0] - [lindex $b 0]) + abs([lindex $a 1] - [lindex $b 1])}] }
proc mean {values} { return [expr {[tcl::mathop::+ {*}$values] / [llength $values]}] }

# Returns the net that it drives.
proc buffer {net size place} {
    set name clock_[incr ::buffers]
    set cell [odb::dbInst_create $::block [$::db findMaster sky130_fd_sc_hd__clkbuf_$size] $name]
    $cell setLocation {*}$place
    $cell setPlacementStatus PLACED
    set output [odb::dbNet_create $::block ${name}_out]
    $output setSigType CLOCK
    [$cell findITerm A] connect $net
    [$cell findITerm X] connect $output
    return $output
}

# The input of the buffer that drives a net.
proc input_for {net} { return [[[$net getFirstOutput] getInst] findITerm A] }

# Takes a net from one place to within a span of another. Returns the net that ends there.
proc repeat {net from to} {
    lassign [concat $from $to] x0 y0 x1 y1
    set count [expr {([distance $from $to] + $::span - 1) / $::span}]
    for {set step 1} {$step < $count} {incr step} {
        set net [buffer $net 16 [list [expr {$x0 + ($x1 - $x0) * $step / $count}] [expr {$y0 + ($y1 - $y0) * $step / $count}]]]
    }
    return $net
}

# Delays a buffer's input by at most `ns`, and returns by about how much.
proc pad {pin ns} {
    set count [expr {max(0, int(($ns - 0.02) / $::pad_delay))}]
    if {!$count} { return 0 }
    set net [$pin getNet]
    for {set added 0} {$added < $count} {incr added} { set net [buffer $net 2 [place_of $pin]] }
    $pin disconnect
    $pin connect $net
    return [expr {0.02 + $count * $::pad_delay}]
}
