# The way from a pin of the wrapper to the logic, along the bands of rows and the mast. Places are in nm.
set band_span 500000

# The place on a band that is nearest to the pin.
proc landing {port} {
    lassign [$port getFirstPinLocation] - x y
    set rows [$::block getCoreArea]
    set x [expr {min(max($x, [$rows xMin]), [$rows xMax] - 10000)}]
    return [list $x [expr {2 * $y < [$rows yMax] ? [$rows yMin] + 2720 : [$rows yMax] - 2 * 2720}]]
}

# Places for repeaters, from the pin's landing to the logic's rectangle.
proc way_in {port} {
    lassign [lmap edge $::env(CORE_AREA) { expr {int($edge * $::dbu)} }] left bottom right top
    set places [list [landing $port]]
    lassign [lindex $places 0] x y
    set middle [expr {($left + $right) / 2}]
    if {$y > $top} {
        set corners [list [list $middle $y] [list $middle [expr {$top - 10000}]]]
    } else {
        set corners [list [list [expr {min(max($x, $left + 10000), $right - 20000)}] $y]]
    }
    foreach corner $corners {
        set from [lindex $places end]
        set count [expr {([distance $from $corner] + $::band_span - 1) / $::band_span}]
        for {set step 1} {$step <= $count} {incr step} {
            lappend places [lmap start $from end $corner { expr {$start + ($end - $start) * $step / $count} }]
        }
    }
    return $places
}

# Returns the net at the end.
proc chain {net kind places} {
    foreach place $places { set net [buffer $net $kind $place] }
    return $net
}
