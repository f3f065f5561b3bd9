# For building trees of buffers. Places are in nm. `family` starts the new names, and `repeater` is a cell.
source [file dirname [info script]]/channels.tcl

set span 600000 ;# of wire that one buffer drives
set buffers 0

proc place_of {pin} { return [lrange [$pin getAvgXY] 1 2] }
proc distance {a b} { return [expr {abs([lindex $a 0] - [lindex $b 0]) + abs([lindex $a 1] - [lindex $b 1])}] }
proc mean {values} { return [expr {[tcl::mathop::+ {*}$values] / [llength $values]}] }

# Returns the net that it drives.
proc buffer {net kind place} {
    set name ${::family}_[incr ::buffers]
    set cell [odb::dbInst_create $::block [$::db findMaster sky130_fd_sc_hd__$kind] $name]
    $cell setLocation {*}$place
    $cell setPlacementStatus PLACED
    set output [odb::dbNet_create $::block ${name}_out]
    $output setSigType [$net getSigType]
    [$cell findITerm A] connect $net
    [$cell findITerm X] connect $output
    return $output
}

# The input of the buffer that drives a net.
proc input_for {net} { return [[[$net getFirstOutput] getInst] findITerm A] }

# Takes a net from one place to within a span of another. Returns the net that ends there.
proc repeat {net from to} {
    set corners [way $from $to]
    set lengths [lmap start [lrange $corners 0 end-1] end [lrange $corners 1 end] { distance $start $end }]
    set total [tcl::mathop::+ {*}$lengths]
    set count [expr {($total + $::span - 1) / $::span}]
    for {set step 1} {$step < $count} {incr step} {
        set rest [expr {$total * $step / $count}]
        for {set leg 0} {$rest > [set length [lindex $lengths $leg]]} {incr leg} { incr rest -$length }
        set place [lmap start [lindex $corners $leg] end [lindex $corners $leg+1] { expr {$start + ($end - $start) * $rest / $length} }]
        set net [buffer $net $::repeater $place]
    }
    return $net
}

# A sink is a pin, x and y. Returns the least and the most of one of those.
proc extent {sinks axis} {
    set values [lmap sink $sinks { lindex $sink $axis }]
    return [list [tcl::mathfunc::min {*}$values] [tcl::mathfunc::max {*}$values]]
}
proc size {sinks} {
    lassign [concat [extent $sinks 1] [extent $sinks 2]] left right bottom top
    return [list [expr {$right - $left}] [expr {$top - $bottom}]]
}
proc half_perimeter {sinks} { return [tcl::mathop::+ {*}[size $sinks]] }
proc longer_axis {sinks} { return [expr {[tcl::mathop::> {*}[size $sinks]] ? 1 : 2}] }

# Whether one buffer can drive them: at most `leaf_loads`, within `leaf_size` of each other.
proc is_leaf {sinks} { return [expr {[llength $sinks] <= $::leaf_loads && [half_perimeter $sinks] <= $::leaf_size}] }
