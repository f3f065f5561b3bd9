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

proc halves {sinks} {
    set sinks [lsort -integer -index [longer_axis $sinks] $sinks]
    set half [expr {[llength $sinks] / 2}]
    return [list [lrange $sinks 0 $half-1] [lrange $sinks $half end]]
}

# OpenROAD strings a wide net's buffers along its shortest wiring, forty in a row. This gives every load a short way.
proc fan_out {net from sinks} {
    set place [lmap axis {1 2} start $from {
        lassign [extent $sinks $axis] low high
        expr {min(max($start, $low + ($high - $low) / 4), $high - ($high - $low) / 4)}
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

# A script that sources this one may bring its own way to buffer and tie the ports.
set has_own_ports [llength [info procs serve_ports]]
if {$has_own_ports} serve_ports else buffer_ports
# A reset has the least time of all that reaches a tile, since it fans out inside.
set resets [lmap cell [$::block getInsts] {
    expr {[$cell isBlock] && [set pin [$cell findITerm rst]] ne "NULL" ? [$pin getNet] : [continue]}
}]
foreach net [$::block getNets] {
    set driver [$net getFirstOutput]
    if {[$net isSpecial] || $driver eq "NULL"} continue
    if {[llength [$net getITerms]] <= 2 * $leaf_loads && $net ni $resets} continue
    set sinks [lmap pin [$net getITerms] { expr {$pin eq $driver ? [continue] : [list $pin {*}[place_of $pin]]} }]
    # Tiles get a tree of their own, or each would hang at the far end of one that is made for the hub.
    set kinds {}
    foreach sink $sinks { dict lappend kinds [[[lindex $sink 0] getInst] isBlock] $sink }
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
