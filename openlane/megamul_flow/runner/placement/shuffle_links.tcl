# Part of spread_links.tcl, for a spine whose hub is spread among its links.

set reach 3500000 ;# up or down the trunk, from the last register
set hub_reach 1000000 ;# the same to the hub, where logic follows
set least_band 500000 ;# over which the trunks of like links are spread
set left [expr {[[$::block getCoreArea] xMin] + 50000}]
set right [expr {[[$::block getCoreArea] xMax] - 50000}]

# The next trunk between two places. Steps of the golden ratio fill a band evenly, however many there are.
proc trunk_between {low high} {
    set from [clamp $low $::left [expr {max($::left, $::right - $::least_band)}]]
    set to [clamp $high [expr {min($from + $::least_band, $::right)}] $::right]
    return [expr {int($from + fmod([incr ::trunks] * 0.618034, 1) * ($to - $from))}]
}

# Links without registers, straight from one tile to another.
foreach net [$::block getNets] {
    set source [$net getFirstOutput]
    if {$source eq "NULL" || ![[$source getInst] isBlock]} continue
    set far [lmap pin [$net getITerms] {
        expr {[[$pin getInst] isBlock] && [$pin getInst] ne [$source getInst] ? $pin : [continue]}
    }]
    if {![llength $far]} continue
    set trunk [trunk_between $left $right]
    set onward [lmap pin [$net getITerms] { expr {[$pin getInst] ne [$source getInst] ? $pin : [continue]} }]
    branch_off $onward $trunk [lindex [place_of $source] 1]
    branch_off $far $trunk [lindex [place_of [lindex $far 0]] 1]
}

foreach last [$::block getInsts] {
    if {![string match routing.*_reg [$last getName]]} continue
    set sinks [loads_of $last]
    if {![llength $sinks] || [is_link [lindex $sinks 0]]} continue
    lassign [chain_to $last] source chain

    lassign [start_of_link $source] x0 y0
    set xs [lsort -integer [list $x0 {*}[lmap pin $sinks { lindex [place_of $pin] 0 }]]]
    set ys [lsort -integer [lmap pin $sinks { lindex [place_of $pin] 1 }]]
    set trunk [trunk_between [lindex $xs 0] [lindex $xs end]]
    set middle [expr {([lindex $ys 0] + [lindex $ys end]) / 2}]
    set slack [expr {min($middle - [lindex $ys 0], max(0, $reach - $middle + [lindex $ys 0]))}]
    set y1 [clamp $y0 [expr {$middle - $slack}] [expr {$middle + $slack}]]

    foreach pin $sinks {
        if {[[$pin getInst] isBlock]} continue
        set hub [lindex [place_of $pin] 1]
        set y1 [clamp $y1 [expr {$hub - $hub_reach}] [expr {$hub + $hub_reach}]]
    }

    line_up $chain $x0 $y0 $trunk $y1

    # A broadcast is better off down the two edges.
    if {[llength $sinks] > 6} continue
    foreach pin $sinks {
        set y [lindex [place_of $pin] 1]
        if {abs($y - $y1) >= $least_band} { branch_off $pin $trunk $y }
    }
}
