# The clock tree of a tile or a spine. OpenROAD's is an H, which leaves over a nanosecond of skew on shapes like these.
#
# The registers are halved again and again, with a buffer amid each part. The quicker branches are then delayed, each
# as near the root as can be, so that neighbours share the delay and its variation.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_current_odb
source $::env(SCRIPTS_DIR)/openroad/common/set_rc.tcl
source [file dirname [info script]]/../placement/buffers.tcl

set family clock
set repeater clkbuf_16
set pad_delay 0.103 ;# of a clkbuf_2 with a short wire, the one size that delays both edges alike
set leaf_loads 24
set leaf_size 160000

# In ns.
proc arrival {pin} {
    set vertex [lindex [[sta::find_pin [[$pin getInst] getName]/[[$pin getMTerm] getName]] vertices] 0]
    lassign [$vertex arrivals_clk rise [get_clocks clk] rise] early late
    return [expr {($early + $late) / 2 * 1e9}]
}

# Delays a buffer's input by at most `ns`, and returns by about how much.
proc pad {pin ns} {
    set count [expr {max(0, int(($ns - 0.02) / $::pad_delay))}]
    if {!$count} { return 0 }
    set net [$pin getNet]
    for {set added 0} {$added < $count} {incr added} { set net [buffer $net clkbuf_2 [place_of $pin]] }
    $pin disconnect
    $pin connect $net
    return [expr {0.02 + $count * $::pad_delay}]
}

# The sink nearest the middle, since the middle itself may be on a macro.
proc middle {sinks} {
    set centre [list [mean [extent $sinks 1]] [mean [extent $sinks 2]]]
    set ranked [lmap sink $sinks { list [lrange $sink 1 2] [distance [lrange $sink 1 2] $centre] }]
    return [lindex [lsort -integer -index 1 $ranked] 0 0]
}

# A cut across the channels moves to the nearest slot. An SRAM then shares a branch with all the registers that read it.
set plain_srams [lmap macro $srams { expr {[bank_of $macro] eq "" ? $macro : [continue]} }]
proc between_srams {cut low high} {
    foreach macro $::plain_srams {
        set box [$macro getBBox]
        if {$cut < [$box xMin] || $cut > [$box xMax]} continue
        set slots [list [expr {[$box xMin] - 12000}] [expr {[$box xMax] + 12000}]]
        if {$cut > [mean $slots]} { set slots [lreverse $slots] }
        foreach slot $slots {
            if {$low < $slot && $slot < $high} { return $slot }
        }
    }
    return $cut
}

# Large parts are halved by length, and small ones by count so that the leaves are full.
proc halves {sinks} {
    set axis [longer_axis $sinks]
    set sinks [lsort -integer -index $axis $sinks]
    set leaves [expr {([llength $sinks] + $::leaf_loads - 1) / $::leaf_loads}]
    if {[tcl::mathfunc::max {*}[size $sinks]] > $::span || $leaves == 1} {
        set cut [mean [set ends [extent $sinks $axis]]]
        if {$axis == 1} { set cut [between_srams $cut {*}$ends] }
        set last [lsearch -bisect -integer -index $axis $sinks $cut]
    } else {
        set last [expr {[llength $sinks] * ($leaves / 2) / $leaves - 1}]
    }
    return [list [lrange $sinks 0 $last] [lrange $sinks $last+1 end]]
}

# Returns a branch: the input of its buffer, and either its branches or, in a leaf, one of its clock pins and
# the delay from there to a register. `gated` are branches that are built already, each with the size of what it clocks.
proc grow {net from sinks {gated {}} {inside 0}} {
    set place [middle $sinks]
    set net [repeat $net $from $place]
    if {[is_leaf $sinks] && ![llength $gated]} {
        set net [buffer $net clkbuf_8 $place]
        foreach sink $sinks { [lindex $sink 0] connect $net }
        return [list [input_for $net] {} [lindex $sinks 0 0] $inside]
    }
    set net [buffer $net clkbuf_16 $place]
    set across [half_perimeter $sinks]
    set parts [list $sinks]
    foreach widest [list Inf [expr {2 * $::span}] $::span] {
        if {$across < $widest} { set parts [concat {*}[lmap part $parts { expr {[is_leaf $part] ? [list $part] : [halves $part]} }]] }
    }

    # A gate goes down with the nearest part for as long as that is the larger, so that the two share what they can.
    set branches {}
    set passed [lmap part $parts { list }]
    foreach entry $gated {
        lassign $entry branch size
        set apart [lmap part $parts { distance [middle $part] [place_of [lindex $branch 0]] }]
        set nearest [lsearch -exact $apart [tcl::mathfunc::min {*}$apart]]
        if {![is_leaf [set part [lindex $parts $nearest]]] && [half_perimeter $part] > $size} {
            lset passed $nearest end+1 $entry
        } else {
            lappend branches [lead_to $net $place $branch]
        }
    }
    foreach part $parts gates $passed { lappend branches [grow $net $place $part $gates $inside] }
    return [list [input_for $net] $branches]
}

# Joins a branch that is built already.
proc lead_to {net from branch} {
    set first [buffer $net clkbuf_16 $from]
    next_track
    [lindex $branch 0] connect [repeat $first $from [place_of [lindex $branch 0]]]
    return [list [input_for $first] {*}[lrange $branch 1 end]]
}

# Takes all loads off a clock. Returns them by kind: `registers` as sinks, and `gates` and `tiles` as cells.
proc unhook {net} {
    set loads {registers {} gates {} tiles {}}
    foreach pin [$net getITerms] {
        if {[$pin isOutputSignal]} continue
        $pin disconnect
        set cell [$pin getInst]
        if {[$cell findITerm GCLK] ne "NULL"} {
            dict lappend loads gates $cell
        } elseif {![$cell isBlock]} {
            dict lappend loads registers [list $pin {*}[$cell getLocation]]
        } elseif {$cell ni $::srams} {
            dict lappend loads tiles $cell
        }
    }
    return $loads
}

# A gate and the tree behind it, as `grow` takes them.
proc gated_branch {gate} {
    set output [$gate findITerm GCLK]
    set sinks [dict get [unhook [$output getNet]] registers]
    set tree [grow [$output getNet] [place_of $output] $sinks]
    return [list [list [$gate findITerm CLK] [list $tree]] [half_perimeter $sinks]]
}

# Notes when the clock reaches the last register of each branch.
proc measure {branch} {
    lassign $branch input branches register inside
    set times [expr {$register ne "" ? [arrival $register] + $inside : [lmap smaller $branches { measure $smaller }]}]
    return [set ::last_arrival($input) [tcl::mathfunc::max {*}$times]]
}

proc balance {branch due share} {
    lassign $branch input branches
    set added [pad $input [expr {$share * ($due - $::last_arrival($input))}]]
    foreach smaller $branches {
        set rest [expr {$share < 1 ? $::last_arrival($input) : $due - $added}]
        balance $smaller $rest $share
    }
}

# From a tile's clock pin to its first register, or with `max` its last, in ns.
if {![info exists tile_register]} { set tile_register min }
proc tile_depth {} {
    set file [open [lindex $::env(_MACRO_LIBS) 0]]
    regexp [string cat $::tile_register {_clock_tree_path[^"]*"([\d.]+)"}] [read $file] - depth
    close $file
    return $depth
}

# A tile is a leaf with a tree of its own inside.
proc tile_branch {tile} {
    set pin [$tile findITerm clk]
    return [list $pin {} $pin [expr {[tile_depth] + $::pad_delay}]]
}

source [file dirname [info script]]/bank_clocks.tcl

set clock [$::block findNet $::env(CLOCK_PORT)]
$clock setSigType CLOCK
set loads [unhook $clock]
lassign {} sinks gated
foreach sink [dict get $loads registers] {
    set bank [bank_of [[lindex $sink 0] getInst]]
    lappend [expr {$bank eq "" ? "sinks" : "bank_sinks($bank)"}] $sink
}
foreach gate [dict get $loads gates] {
    if {[bank_of $gate] eq ""} { lappend gated [gated_branch $gate] } else { set bank_gates([bank_of $gate]) $gate }
}
set far [lmap tile [dict get $loads tiles] { tile_branch $tile }]
foreach macro $srams {
    if {[set bank [bank_of $macro]] ne ""} { lappend far [bank_branch $macro $bank_gates($bank) $bank_sinks($bank)] }
}

set port [lrange [[$::block findBTerm $::env(CLOCK_PORT)] getFirstPinLocation] 1 2]
if {[llength [info procs lead_in]]} { lassign [lead_in $clock] clock port } ;# of a script that sources this one
set centre [middle $sinks]
set trunk [buffer $clock clkbuf_16 $port]
if {[llength $far]} {
    set fork [buffer [repeat $trunk $port $centre] clkbuf_16 $centre]
    set branches [lmap branch $far { lead_to $fork $centre $branch }]
    set tree [list [input_for $fork] [list [grow $fork $centre $sinks $gated] {*}$branches]]
} else {
    set tree [grow $trunk $port $sinks $gated]
}
delete_generated_clock -all ;# so that `arrival` follows the one clock through every gate
set_propagated_clock [all_clocks]

# In two goes, since a pad's delay is only roughly known until it stands on a site.
estimate_parasitics -placement
balance $tree [measure $tree] 0.85
source $::env(SCRIPTS_DIR)/openroad/common/dpl.tcl
estimate_parasitics -placement
balance $tree [measure $tree] 1
if {[llength $plain_srams]} {
    estimate_parasitics -placement
    source [file dirname [info script]]/sram_clocks.tcl
}
source $::env(SCRIPTS_DIR)/openroad/common/dpl.tcl
write_views
