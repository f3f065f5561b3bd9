# The channels along a tile's two rows of SRAMs, and the way from one place to another past them. Lengths are in nm.

set row_height 2720
set srams [lmap cell [$::block getInsts] { expr {[$cell isBlock] && [$cell findITerm clk1] ne "NULL" ? $cell : [continue]} }]

# Each channel is the heights of its first and last rows. To the right of `mouth` they all join.
set channels {}
set mouth 0
if {[llength $srams]} {
    set edges [list 0 [[$::block getDieArea] yMax]]
    foreach box [lmap macro $srams { $macro getBBox }] {
        lappend edges [$box yMin] [$box yMax]
        set mouth [expr {max($mouth, [$box xMax] + 40000)}]
    }
    foreach {bottom top} [lsort -integer -unique $edges] {
        lappend channels [list [expr {$bottom + 3 * $row_height}] [expr {$top - 4 * $row_height}]]
    }
}

proc clamp {value low high} { return [expr {min(max($value, $low), $high)}] }

# The nearest channel, or nothing for a place beyond the mouth.
proc channel_of {place} {
    lassign $place x y
    if {$x >= $::mouth} { return "" }
    set ranked [lmap channel $::channels { list $channel [expr {abs([clamp $y {*}$channel] - $y)}] }]
    return [lindex [lsort -integer -index 1 $ranked] 0 0]
}

# The place itself, or for a macro's pin the nearest in a channel, and then `rows` further in.
proc in_rows {place {rows 0}} {
    lassign $place x y
    if {[set channel [channel_of $place]] eq ""} { return $place }
    lassign $channel low high
    return [list $x [clamp $y [expr {$low + $rows * $::row_height}] [expr {$high - $rows * $::row_height}]]]
}

# Which share of a channel's height the next wire keeps to. Steps of the golden ratio fill it evenly.
set track 0.5
proc next_track {} { set ::track [expr {fmod($::track + 0.618034, 1)}] }

# Where a wire from a place in a channel runs along it. A tall one holds logic, and has no tracks.
proc track_height {place} {
    lassign [channel_of $place] low high
    return [expr {$high - $low > 200000 ? [clamp [lindex $place 1] $low $high] : int($low + $::track * ($high - $low))}]
}

# The corners on the way, with both its ends.
proc way {from to} {
    set crosses [expr {[channel_of $from] ne [channel_of $to]}]
    lassign [lmap end [list $from $to] {
        if {[channel_of $end] eq ""} { list } else {
            set y [track_height $end]
            list [list [lindex $end 0] $y] {*}[expr {$crosses ? [list [list $::mouth $y]] : ""}]
        }
    }] out back
    return [list $from {*}$out {*}[lreverse $back] $to]
}

# The path of the bank that a cell is part of, if any.
proc bank_of {cell} { return [lindex [regexp -inline {^region_\d\.bank_\d} [$cell getName]] 0] }

# Where the slot to the left of a macro opens into the channel that one of its clock pins is nearest to.
proc slot_end {macro clock} {
    lassign [[$macro findITerm $clock] getAvgXY] found x y
    return [in_rows [list [expr {[[$macro getBBox] xMin] - 14000}] $y]]
}
