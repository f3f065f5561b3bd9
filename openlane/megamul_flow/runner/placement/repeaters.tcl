# Buffers the ports, long wires and heavy loads. The clock tree's step puts the cells on their sites.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_current_odb
unset_propagated_clock [all_clocks]
source $::env(SCRIPTS_DIR)/openroad/common/set_rc.tcl
source [file dirname [info script]]/buffers.tcl

set family branch
set repeater buf_12
set leaf_loads 20
set leaf_size [expr {$span / 2}]
# A script that sources this one may bring its own way to buffer and tie the ports.
set has_own_ports [llength [info procs serve_ports]]
set is_spine [expr {![llength $srams] && !$has_own_ports}]

proc halves {sinks} {
    set sinks [lsort -integer -index [longer_axis $sinks] $sinks]
    set half [expr {[llength $sinks] / 2}]
    return [list [lrange $sinks 0 $half-1] [lrange $sinks $half end]]
}

# OpenROAD strings a wide net's buffers along its shortest wiring, forty in a row. This gives every load a short way.
proc fan_out {net from sinks} {
    set place [lmap axis {1 2} start $from {
        lassign [extent $sinks $axis] low high
        set nearest [expr {min(max($start, $low + ($high - $low) / 4), $high - ($high - $low) / 4)}]
        # Or the trees of all the selects of one ring would run along the same few lines.
        expr {$::is_spine ? $nearest + int(([next_track] - 0.5) * ($high - $low) * 0.3) : $nearest}
    }]
    set net [repeat $net $from $place]
    if {[llength $sinks] > 2} { set net [buffer $net [expr {[is_leaf $sinks] ? "buf_4" : "buf_8"}] $place] }
    if {[llength $sinks] <= 2 || [is_leaf $sinks]} {
        foreach sink $sinks { [lindex $sink 0] connect $net }
        return
    }
    foreach half [halves $sinks] {
        set is_near [expr {[half_perimeter $sinks] < 2 * $::span && ![is_leaf $half] && [llength $half] > 1}]
        foreach part [expr {$is_near ? [halves $half] : [list $half]}] { fan_out $net $place $part }
    }
}

# One wire past each sink in turn, which is all that a channel has room for. OpenROAD would put its repeaters on the
# macros, from where they fall into the wrong channel.
proc thread {net from sinks} {
    set first [in_rows $from]
    set ranked [lmap sink $sinks { list $sink [distance $from [lrange $sink 1 2]] }]
    set ranked [lsort -integer -index 1 $ranked]
    if {[lindex $ranked end 1] < $::span / 4} return
    next_track
    set net [buffer $net $::repeater $first]
    foreach sink [lmap entry $ranked { lindex $entry 0 }] {
        set place [lrange $sink 1 2]
        set net [repeat $net [place_of [$net getFirstOutput]] [in_rows $place]]
        # A pin on a macro's side is a long way down its slot, and has a tight limit on slew.
        set is_deep [expr {[distance $place [in_rows $place]] > $::span / 20}]
        [lindex $sink 0] connect [expr {$is_deep ? [buffer $net buf_4 [in_rows $place 2]] : $net}]
    }
}

lassign [lmap edge $::env(CORE_AREA) { expr {$edge * $::dbu} }] core_left core_bottom - core_top
proc is_in_logic {place} {
    lassign $place x y
    return [expr {$x >= $::core_left && $::core_bottom <= $y && $y <= $::core_top}]
}

proc sinks_of {net} {
    set driver [$net getFirstOutput]
    return [lmap pin [$net getITerms] { expr {$pin eq $driver ? [continue] : [list $pin {*}[place_of $pin]]} }]
}

proc thread_channels {} {
    lassign {channel buf_8} ::family ::repeater
    foreach net [$::block getNets] {
        set driver [$net getFirstOutput]
        if {[$net getSigType] ne "SIGNAL" || $driver eq "NULL" || [llength [$net getITerms]] > 2 * $::leaf_loads} continue
        if {[string match *conb* [[[$driver getInst] getMaster] getName]]} continue
        set from [place_of $driver]
        set groups {}
        foreach sink [sinks_of $net] {
            set place [lrange $sink 1 2]
            if {![is_in_logic $from] || ![is_in_logic $place]} { dict lappend groups [channel_of $place] $sink }
        }
        dict for {- sinks} $groups { thread $net $from $sinks }
    }
    lassign {branch buf_12} ::family ::repeater
}

# In a spine, even a few loads may lie far apart.
proc is_wide {net} {
    set loads [llength [$net getITerms]]
    if {$loads > 2 * $::leaf_loads} { return 1 }
    return [expr {$::is_spine && $loads > $::leaf_loads && [half_perimeter [sinks_of $net]] > $::span}]
}

# Tiles get a tree of their own, and so do the gates before a spine's outputs. Each would otherwise hang at the far end
# of one that is made for the hub.
proc kind_of {cell} {
    if {[$cell isBlock]} { return tile }
    if {!$::is_spine || [$cell findITerm CLK] ne "NULL" || [set output [$cell getFirstOutput]] eq "NULL" || [$output getNet] eq "NULL"} { return inner }
    foreach pin [[$output getNet] getITerms] {
        if {[regexp {^output\d+$} [[$pin getInst] getName]]} { return port }
    }
    return inner
}

if {$has_own_ports} serve_ports else buffer_ports
# A reset has the least time of all that reaches a tile, since it fans out inside.
set resets [lmap cell [$::block getInsts] {
    expr {[$cell isBlock] && [set pin [$cell findITerm rst]] ne "NULL" ? [$pin getNet] : [continue]}
}]
if {[llength $srams]} thread_channels
foreach net [$::block getNets] {
    set driver [$net getFirstOutput]
    if {[$net getSigType] ne "SIGNAL" || $driver eq "NULL"} continue
    if {![is_wide $net] && $net ni $resets} continue
    next_track
    set kinds {}
    foreach sink [sinks_of $net] { dict lappend kinds [kind_of [[lindex $sink 0] getInst]] $sink }
    dict for {- sinks} $kinds { fan_out [buffer $net buf_8 [place_of $driver]] [place_of $driver] $sinks }
}
estimate_parasitics -placement
repair_design -verbose -max_wire_length $::env(DESIGN_REPAIR_MAX_WIRE_LENGTH) \
    -slew_margin $::env(DESIGN_REPAIR_MAX_SLEW_PCT)
if {!$has_own_ports} {
    foreach tie {SYNTH_TIEHI_CELL SYNTH_TIELO_CELL} { repair_tie_fanout $::env($tie) }
}

# OpenROAD takes the weakest repeater that keeps the slew, with which a signal needs twice as long.
set strong [$::db findMaster sky130_fd_sc_hd__buf_8]
foreach cell [$::block getInsts] {
    if {[regexp {^(wire|max_length|max_cap|load_slew)\d+$} [$cell getName]]} { $cell swapMaster $strong }
}
write_views
