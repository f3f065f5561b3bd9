# Part of clock_tree.tcl. Hangs each SRAM on the tree a little ahead of the registers beside it, which lengthens its
# half-cycle read.

set sram_lead 0.5 ;# ns. Much more, and read data would be lost before it is taken.

# From a buffer's output to a macro's pin. Returns the input of the buffer between them.
proc wire_up {source pin} {
    $pin connect [buffer [$source getNet] clkbuf_16 [place_of $source]]
    return [input_for [$pin getNet]]
}

# The mean arrival at the registers within `reach` of a macro.
proc neighbours_arrival {macro reach} {
    set box [$macro getBBox]
    set near {}
    foreach sink $::sinks {
        lassign $sink pin x y
        if {max([$box xMin] - $x, $x - [$box xMax], [$box yMin] - $y, $y - [$box yMax]) < $reach} { lappend near $pin }
    }
    set times {}
    for {set number 0} {$number < [llength $near]} {incr number [expr {1 + [llength $near] / 200}]} {
        lappend times [arrival [lindex $near $number]]
    }
    return [mean $times]
}

# A buffer of the tree that is early enough, and no more: what the macro shares with its registers does not vary.
proc source_for {pin wanted} {
    set place [place_of $pin]
    set ranked [lmap {source at time} $::sources {
        set apart [distance $at $place]
        set late [expr {$time + 0.13 + 0.18e-6 * $apart - $wanted}]
        list $source [expr {max($late, -0.2 * $late) + 0.05e-6 * $apart + 100 * ($apart > 1.2 * $::span)}]
    }]
    return [lindex [lsort -real -index 1 $ranked] 0 0]
}

set hung {}
set sources {}
for {set number 1} {$number <= $buffers} {incr number} {
    set pin [[$::block findInst clock_$number] findITerm X]
    lappend sources $pin [place_of $pin] [arrival $pin]
}
set wishes [lmap macro $plain_srams { expr {[neighbours_arrival $macro 60000] - $sram_lead} }]
foreach macro $plain_srams wanted $wishes {
    foreach pin [list [$macro findITerm clk0] [$macro findITerm clk1]] {
        lappend hung $pin [wire_up [source_for $pin $wanted] $pin] $wanted
    }
}

# In two goes, since the pads' own delay is only roughly known.
foreach share {0.8 1} {
    estimate_parasitics -placement
    set lacking [lmap {pin first wanted} $hung { expr {$wanted - [arrival $pin]} }]
    foreach {pin first wanted} $hung ns $lacking { pad $first [expr {$share * $ns + $pad_delay / 2}] }
}
