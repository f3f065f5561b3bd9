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

# The outputs of the buffers on the clock's way to a pin, from the last back to the first.
proc upstream {pin} {
    set way {}
    while {$pin ne "NULL" && [set driver [[$pin getNet] getFirstOutput]] ne "NULL"} {
        lappend way $driver
        set pin [[$driver getInst] findITerm A]
    }
    return $way
}

# Of the registers along a macro, the one nearest to its pin.
proc register_for {pin} {
    set box [[$pin getInst] getBBox]
    set place [place_of $pin]
    set ranked [lmap sink $::sinks {
        set is_beyond [expr {[lindex $sink 1] < [$box xMin] || [lindex $sink 1] > [$box xMax]}]
        list [lindex $sink 0] [expr {[distance [lrange $sink 1 2] $place] + $is_beyond * $::span}]
    }]
    return [lindex [lsort -real -index 1 $ranked] 0 0]
}

# A buffer of the tree that is early enough, and shares the most of that register's way: what they share does not vary.
proc source_for {pin wanted} {
    set place [place_of $pin]
    set theirs [upstream [register_for $pin]]
    set ranked [lmap {source at time} $::sources {
        if {[set apart [distance $at $place]] > 3 * $::span} continue
        set late [expr {max(0, $time + 0.13 + 0.18e-6 * $apart - $wanted)}]
        foreach fork [list $source {*}[upstream [[$source getInst] findITerm A]]] {
            if {$fork in $theirs} break
        }
        set unshared [expr {max(0, $wanted - [arrival $fork])}]
        list $source [expr {$late + 0.3 * $unshared + 0.05e-6 * $apart + 100 * ($apart > 1.2 * $::span)}]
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
