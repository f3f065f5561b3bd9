# Part of clock_tree.tcl. Hangs each macro's clock pins on the registers' tree, so that the edge comes when that macro needs it.
#
# An SRAM is clocked a little ahead of the registers beside it, which lengthens its half-cycle read. A tile is clocked
# ahead by the depth of its own tree, so that its registers and the spine's switch together.

set sram_lead 0.5 ;# ns. Much more, and read data would be lost before it is taken.

# From a buffer's output to a macro's pin. Returns the input of the first buffer on the way.
proc wire_up {source pin} {
    set first [buffer [$source getNet] 16 [place_of $source]]
    set is_tile [expr {[[$pin getMTerm] getName] eq "clk"}]
    $pin connect [expr {$is_tile ? [repeat $first [place_of $source] [place_of $pin]] : $first}]
    return [input_for $first]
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

# A buffer of the tree that is early enough, and no more: what the macro shares with its registers does not vary.
proc source_for {pin wanted} {
    set place [place_of $pin]
    set ranked [lmap {source at time} $::sources {
        set apart [distance $at $place]
        set late [expr {$time + 0.13 + 0.18e-6 * $apart - $wanted}]
        list $source [expr {max($late, -0.2 * $late) + 0.05e-6 * $apart + 100 * ($apart > 1.2 * $::span)}]
    }]
    return [lindex [lsort -real -index 1 $ranked] 0 0]
}

proc tree_depth {tile} {
    set file [open [lindex $::env(_MACRO_LIBS) 0]]
    set times [regexp -all -inline {_clock_tree_path[^"]*"([\d.]+)"} [read $file]]
    close $file
    return [mean [lmap {match time} $times { set time }]]
}

set macros [lmap cell [$::block getInsts] { expr {[$cell isBlock] ? $cell : [continue]} }]
set hung {}
if {[[lindex $macros 0] findITerm clk] eq "NULL"} {
    set sources {}
    for {set number 1} {$number <= $buffers} {incr number} {
        set pin [[$::block findInst clock_$number] findITerm X]
        lappend sources $pin [place_of $pin] [arrival $pin]
    }
    set wishes [lmap macro $macros { expr {[neighbours_arrival $macro 60000] - $sram_lead} }]
    foreach macro $macros wanted $wishes {
        foreach pin [list [$macro findITerm clk0] [$macro findITerm clk1]] {
            lappend hung $pin [wire_up [source_for $pin $wanted] $pin] $wanted
        }
    }
} else {
    # The tiles branch off before the root of the spine's tree, which then waits for the deepest of them.
    set root [lindex $tree 0]
    set fork [buffer [$root getNet] 16 [place_of $root]]
    $root disconnect
    $root connect [buffer $fork 4 [place_of $root]]
    set firsts [lmap macro $macros { wire_up [$fork getFirstOutput] [$macro findITerm clk] }]
    estimate_parasitics -placement
    set depth [tree_depth [lindex $macros 0]]
    set farthest [tcl::mathfunc::max {*}[lmap macro $macros { arrival [$macro findITerm clk] }]]
    pad $root [expr {$farthest + $depth - [neighbours_arrival [lindex $macros 0] 1e9]}]
    estimate_parasitics -placement
    foreach macro $macros first $firsts {
        lappend hung [$macro findITerm clk] $first [expr {[neighbours_arrival $macro 1500000] - $depth}]
    }
}

# In two goes, since the pads' own delay is only roughly known.
foreach share {0.8 1} {
    estimate_parasitics -placement
    set lacking [lmap {pin first wanted} $hung { expr {$wanted - [arrival $pin]} }]
    foreach {pin first wanted} $hung ns $lacking { pad $first [expr {$share * $ns + $pad_delay / 2}] }
}
