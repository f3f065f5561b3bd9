# Spreads the registers of each link along its way, and the links across the spine. Lengths are in nm.
#
# The placer leaves a link's registers beside its tile, since that makes no wire longer. One cycle would then have to
# cover the whole way, and every link would run up the same edge. So each gets an upright trunk of its own.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_db $::env(CURRENT_ODB)
set_global_vars
source [file dirname [info script]]/buffers.tcl

set family link_branch

proc is_link {pin} { return [expr {![[$pin getInst] isBlock] && [string match routing.* [[$pin getInst] getName]]}] }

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

# A buffer on the trunk, which keeps the repeaters there too.
proc branch_off {pins x y} {
    set branch [buffer [[lindex $pins 0] getNet] buf_4 [list $x $y]]
    foreach pin $pins { $pin connect $branch }
}

proc loads_of {cell} {
    set output [$cell getFirstOutput]
    return [expr {[$output getNet] eq "NULL" ? "" : [lsearch -all -inline -exact -not [[$output getNet] getITerms] $output]}]
}

# The pin that feeds a link, and its cells in order.
proc chain_to {last} {
    set chain [list $last]
    while {[set source [feeder [lindex $chain 0]]] ne "" && [is_link $source]} {
        if {[string match *conb* [[[$source getInst] getMaster] getName]]} break
        set chain [linsert $chain 0 [$source getInst]]
    }
    return [list $source $chain]
}

# Out to the trunk, then along it.
proc line_up {chain x0 y0 trunk y1} {
    set out [expr {abs($trunk - $x0)}]
    set way [expr {$out + abs($y1 - $y0)}]
    set number 0
    foreach cell $chain {
        set gone [expr {$way * [incr number] / [llength $chain]}]
        set x [expr {$gone < $out ? $x0 + ($trunk > $x0 ? $gone : -$gone) : $trunk}]
        $cell setLocation $x [expr {$y0 + ($y1 > $y0 ? 1 : -1) * max(0, $gone - $out)}]
    }
}

set has_relays [expr {[lsearch [lmap cell [$::block getInsts] { $cell getName }] routing.relay_*] >= 0}]
if {$has_relays} {
    source [file dirname [info script]]/hypercube_links.tcl
} else {
    source [file dirname [info script]]/shuffle_links.tcl
}
write_db $::env(SAVE_ODB)
