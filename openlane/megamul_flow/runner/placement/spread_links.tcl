# Spreads the registers of each link along its way, and the links across the spine. Lengths are in nm.
#
# The placer leaves a link's registers beside its tile, since that makes no wire longer. One cycle would then have to
# cover the whole way, and every link would run up the same edge. So each gets an upright trunk of its own.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_db $::env(CURRENT_ODB)
set_global_vars
source [file dirname [info script]]/buffers.tcl

set family link_branch
set reach 3500000 ;# up or down the trunk, from the last register
set hub_reach 1000000 ;# the same to the hub, where logic follows
set least_band 500000 ;# over which the trunks of like links are spread
set left [expr {[[$::block getCoreArea] xMin] + 50000}]
set right [expr {[[$::block getCoreArea] xMax] - 50000}]

proc is_link {pin} { return [expr {![[$pin getInst] isBlock] && [string match routing.* [[$pin getInst] getName]]}] }
proc clamp {value low high} { return [expr {min(max($value, $low), $high)}] }

# The pin that feeds a link's register, or the gate that resets it. The reset's own link starts at a port, and has none.
proc feeder {cell} {
    foreach pin [$cell getITerms] {
        set net [$pin getNet]
        if {[$pin isInputSignal] && [$net getName] ni {clk rst}} { return [$net getFirstOutput] }
    }
}

# A register of the hub has been drawn towards the tile too, so it first goes back to its logic.
proc start_of_link {source} {
    if {$source eq ""} { return [lrange [[$::block findBTerm rst] getFirstPinLocation] 1 2] }
    if {[llength [[$source getNet] getITerms]] == 2 && [set data [[$source getInst] findITerm D]] ne "NULL"} {
        [$source getInst] setLocation {*}[place_of [[$data getNet] getFirstOutput]]
    }
    return [place_of $source]
}

# The next trunk between two places. Steps of the golden ratio fill a band evenly, however many there are.
proc trunk_between {low high} {
    set from [clamp $low $::left [expr {max($::left, $::right - $::least_band)}]]
    set to [clamp $high [expr {min($from + $::least_band, $::right)}] $::right]
    return [expr {int($from + fmod([incr ::trunks] * 0.618034, 1) * ($to - $from))}]
}

# A buffer on the trunk, which keeps the repeaters there too.
proc branch_off {pins x y} {
    set branch [buffer [[lindex $pins 0] getNet] buf_4 [list $x $y]]
    foreach pin $pins { $pin connect $branch }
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
    set net [[$last getFirstOutput] getNet]
    set sinks [lsearch -all -inline -exact -not [$net getITerms] [$last getFirstOutput]]
    if {![llength $sinks] || [is_link [lindex $sinks 0]]} continue
    set chain [list $last]
    while {[set source [feeder [lindex $chain 0]]] ne "" && [is_link $source]} {
        if {[string match *conb* [[[$source getInst] getMaster] getName]]} break
        set chain [linsert $chain 0 [$source getInst]]
    }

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

    # Out to the trunk, then along it.
    set out [expr {abs($trunk - $x0)}]
    set way [expr {$out + abs($y1 - $y0)}]
    set number 0
    foreach cell $chain {
        set gone [expr {$way * [incr number] / [llength $chain]}]
        set x [expr {$gone < $out ? $x0 + ($trunk > $x0 ? $gone : -$gone) : $trunk}]
        $cell setLocation $x [expr {$y0 + ($y1 > $y0 ? 1 : -1) * max(0, $gone - $out)}]
    }

    # A broadcast is better off down the two edges.
    if {[llength $sinks] > 6} continue
    foreach pin $sinks {
        set y [lindex [place_of $pin] 1]
        if {abs($y - $y1) >= $least_band} { branch_off $pin $trunk $y }
    }
}
write_db $::env(SAVE_ODB)
