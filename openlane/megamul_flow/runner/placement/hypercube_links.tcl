# Part of spread_links.tcl. From each edge of the spine inwards lie the broadcast, the links between tiles, and then the
# spokes, which end in the hub.

lassign [lmap edge {xMin xMax} { [$::block getCoreArea] $edge }] left right
set pin_band {5000 40000} ;# from the edge
set broadcast_band {15000 180000}
set link_band {180000 480000}
set spoke_spread 300000 ;# about the place in the hub
set hub_reach 600000 ;# from the last register down to the hub, where logic follows
set relay_reach 5500000

proc is_relay {cell} { return [string match routing.relay_* [$cell getName]] }

# The next trunk in a band, on the side of `x`.
proc trunk_in {band x} {
    lassign $band near far
    set inset [expr {int($near + [next_track] * ($far - $near))}]
    return [expr {2 * $x < $::left + $::right ? $::left + $inset : $::right - $inset}]
}
proc trunk_about {x} {
    set inset [expr {[lindex $::link_band 1] + $::spoke_spread / 2}]
    return [expr {[clamp $x [expr {$::left + $inset}] [expr {$::right - $inset}]] + int(([next_track] - 0.5) * $::spoke_spread)}]
}

# One wire up the trunk and one down it, with a buffer at the height of each sink.
proc branch_along {pins trunk y} {
    set sides {}
    foreach pin $pins {
        set height [lindex [place_of $pin] 1]
        dict lappend sides [expr {$height > $y}] [list $pin $height [expr {abs($height - $y)}]]
    }
    dict for {- sinks} $sides {
        for {set sinks [lsort -integer -index 2 $sinks]} {[llength $sinks]} {set sinks [lrange $sinks 1 end]} {
            branch_off [lmap sink $sinks { lindex $sink 0 }] $trunk [lindex $sinks 0 1]
        }
    }
}

set registers [lmap cell [$::block getInsts] {
    expr {[string match routing.*_reg [$cell getName]] && [llength [loads_of $cell]] ? $cell : [continue]}
}]
foreach relay $registers {
    if {![is_relay $relay]} continue
    set pins [loads_of $relay]
    set sinks [lmap pin $pins { list $pin {*}[place_of $pin] }]
    set place [list [trunk_in $broadcast_band [lindex $sinks 0 1]] [mean [extent $sinks 2]]]
    $relay setLocation {*}$place
    branch_along $pins {*}$place
}

foreach last $registers {
    set sinks [loads_of $last]
    set sink [[lindex $sinks 0] getInst]
    if {[is_relay $last] || [is_link [lindex $sinks 0]] && ![is_relay $sink]} continue
    lassign [chain_to $last] source chain
    lassign [start_of_link $source] x0 y0
    lassign [place_of [lindex $sinks 0]] x1 y1
    set from_tile [expr {$source ne "" && [[$source getInst] isBlock]}]
    if {[is_relay $sink]} {
        set trunk [trunk_about $x0]
        set y1 [expr {max($y0, [tcl::mathfunc::max {*}[lmap pin $sinks { lindex [place_of $pin] 1 }]] - $relay_reach)}]
        branch_along $sinks $trunk $y1
    } elseif {![$sink isBlock]} {
        set trunk [trunk_about $x1]
        set y1 [clamp $y0 [expr {$y1 - $hub_reach}] [expr {$y1 + $hub_reach}]]
    } elseif {!$from_tile} {
        set trunk [trunk_about $x0]
    } else {
        set trunk [trunk_in $link_band $x1]
    }
    line_up $chain $x0 $y0 $trunk $y1

    # Or the first stretch would run along the tile's edge.
    set first [lindex $chain 0]
    if {$from_tile && abs([lindex [$first getLocation] 1] - $y0) > $span / 4} { branch_off [$first findITerm D] $trunk $y0 }
}

# A tile's outputs are weak, and OpenROAD would space the whole wire's repeaters as if they all were.
foreach tile [$::block getInsts] {
    if {![$tile isBlock]} continue
    foreach pin [$tile getITerms] {
        if {![$pin isOutputSignal] || [set net [$pin getNet]] eq "NULL" || [llength [$net getITerms]] < 2} continue
        lassign [place_of $pin] x y
        branch_off [lsearch -all -inline -exact -not [$net getITerms] $pin] [trunk_in $pin_band $x] $y
    }
}
source [file dirname [info script]]/output_queue.tcl
