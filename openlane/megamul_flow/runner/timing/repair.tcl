# Buffers the net of each pin in overloaded.txt, and puts each cell of delays.tsv in front of its pin.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_pnr_libs
read_db $::env(CURRENT_ODB)
set_global_vars

# Routing puts them back, in what room is left.
foreach cell [$::block getInsts] {
    if {[string match decoupling_* [$cell getName]]} { odb::dbInst_destroy $cell }
}
source [file dirname [info script]]/../placement/free_sites.tcl

proc lines {name} {
    set file [open $::env(STEP_DIR)/$name]
    set lines [split [string trimright [read $file] \n] \n]
    close $file
    return $lines
}
proc terminal {name} {
    set port [$::block findBTerm $name]
    expr {$port ne "NULL" ? $port : [sta::sta_to_db_pin [sta::find_pin $name]]}
}
proc is_port {pin} { string match *dbBTerm $pin }
proc place_of {pin} { lrange [expr {[is_port $pin] ? [$pin getFirstPinLocation] : [$pin getAvgXY]}] 1 2 }
proc distance {a b} { expr {abs([lindex $a 0] - [lindex $b 0]) + abs([lindex $a 1] - [lindex $b 1])} }
proc cell_of {pin} { expr {[is_port $pin] ? "" : [[[$pin getInst] getMaster] getName]} }

# A net is named after its port, so the name stays on that side. Otherwise a single sink gets the new name. The router
# then keeps the way that it had found to it.
set number 0
proc insert {cell net sinks place {renames_driver 0}} {
    while {[$::block findInst repair_[incr ::number]] ne "NULL"} {}
    set buffer [odb::dbInst_create $::block [$::db findMaster $cell] repair_$::number]
    set added [odb::dbNet_create $::block repair_${::number}_net]
    $added setSigType [$net getSigType]
    if {[$net getWire] ne "NULL"} { odb::dbWire_destroy [$net getWire] }
    foreach port [$net getBTerms] { set renames_driver [expr {$port in $sinks}] }
    foreach pin [$net getITerms] {
        if {($pin in $sinks) != $renames_driver} { $pin connect $added }
    }
    [$buffer findITerm A] connect [expr {$renames_driver ? $added : $net}]
    [$buffer findITerm X] connect [expr {$renames_driver ? $net : $added}]
    place_near $buffer {*}$place
}

set macros [lmap cell [$::block getInsts] { expr {[$cell isBlock] ? [$cell getBBox] : [continue]} }]
proc is_on_macro {place} {
    lassign $place x y
    foreach box $::macros {
        if {[$box xMin] < $x && $x < [$box xMax] && [$box yMin] < $y && $y < [$box yMax]} { return 1 }
    }
    return 0
}

# The bend of a net's wire that is furthest from both ends.
proc amid_detour {net from to} {
    set decoder [odb::new_dbWireDecoder]
    $decoder begin [$net getWire]
    set bends {}
    while {[set part [$decoder next]] != $odb::dbWireDecoder_END_DECODE} {
        if {$part != $odb::dbWireDecoder_POINT} continue
        set place [$decoder getPoint]
        lappend bends [list $place [expr {min([distance $from $place], [distance $to $place])}]]
    }
    return [lindex [lsort -integer -index 1 $bends] end 0]
}

# Where repeaters would stand on a straight way that needs several. Nothing, if it is short or a macro is in the way.
set span 700000
proc stations {from to} {
    set hops [expr {[distance $from $to] / $::span + 1}]
    set places {}
    for {set hop 1} {$hops > 2 && $hop < $hops} {incr hop} {
        lappend places [lmap start $from end $to { expr {$start + ($end - $start) * $hop / $hops} }]
        if {[is_on_macro [lindex $places end]]} { return {} }
    }
    return $places
}

# Each repeater takes the sinks that are nearer to it than to the one before.
proc repeat_at {places cell from sinks} {
    foreach place $places {
        set sinks [lmap sink $sinks {
            expr {[distance $place [place_of $sink]] < [distance $from [place_of $sink]] ? $sink : [continue]}
        }]
        insert $cell [[lindex $sinks end] getNet] $sinks $place 1
        set from $place
    }
}

# A macro's input has a tighter limit than a cell's, and gets a buffer of its own. Otherwise a weak driver gets a strong
# one. A strong one gets a row of repeaters, or on a shorter way hands the further half of its sinks to one.
proc relieve {net overloaded} {
    set kind sky130_fd_sc_hd__[expr {[$net getSigType] eq "CLOCK" ? "clkbuf" : "buf"}]
    set driver [$net getFirstOutput]
    if {$driver eq "NULL"} { set driver [lindex [$net getBTerms] 0] }
    set others [lmap pin $overloaded {
        expr {$pin ne $driver && ![is_port $pin] && [[$pin getInst] isBlock] ? [continue] : $pin}
    }]
    if {![llength $others]} {
        foreach pin $overloaded { insert ${kind}_4 $net [list $pin] [place_of $pin] }
        return
    }

    set from [place_of $driver]
    set ranked {}
    foreach pin [concat [$net getITerms] [$net getBTerms]] {
        if {[string match *__diode_* [cell_of $pin]]} {
            odb::dbInst_destroy [$pin getInst] ;# it guards a wire that is about to go
        } elseif {$pin ne $driver} {
            lappend ranked [list $pin [distance $from [place_of $pin]]]
        }
    }
    set sinks [lmap sink [lsort -integer -index 1 $ranked] { lindex $sink 0 }]
    if {![regexp {(buf|inv)_(8|12|16)$} [cell_of $driver]]} {
        insert ${kind}_8 $net $sinks $from 1
        return
    }
    if {[llength [set places [stations $from [place_of [lindex $sinks end]]]]]} {
        repeat_at $places ${kind}_8 $from $sinks
        return
    }
    set sinks [lrange $sinks [expr {[llength $sinks] / 2}] end]
    set halfway [lmap axis {0 1} start $from {
        set ends [lmap sink $sinks { lindex [place_of $sink] $axis }]
        expr {($start + [tcl::mathop::+ {*}$ends] / [llength $ends]) / 2}
    }]
    if {[is_on_macro $halfway]} { set halfway [amid_detour $net $from [place_of [lindex $sinks end]]] }
    insert ${kind}_8 $net $sinks $halfway 1
}

set nets {}
foreach pin [lmap name [lines overloaded.txt] { terminal $name }] { dict lappend nets [$pin getNet] $pin }
dict for {net pins} $nets { relieve $net $pins }

foreach line [lines delays.tsv] {
    lassign [split $line \t] name cell
    set pin [terminal $name]
    insert $cell [$pin getNet] [list $pin] [place_of $pin]
}
write_views
