# Part of repair_spine.tcl. To the placer, a register may lie anywhere between its logic and its loads. One that is late,
# behind a row of repeaters, moves back along that row while the paths that it launches have time to spare.

set repeater_ns 0.28

proc slack_at {cell port} {
    set slack [get_property [sta::find_pin [$cell getName]/$port] slack_max]
    return [expr {[string is double -strict $slack] ? $slack : Inf}]
}

# The buffer that drives this pin and nothing else, if one does.
proc repeater_before {pin} {
    set net [$pin getNet]
    if {[llength [$net getITerms]] != 2 || [llength [$net getBTerms]] || [set driver [$net getFirstOutput]] eq "NULL"} return
    set cell [$driver getInst]
    if {[regexp {__(clk)?buf_} [[$cell getMaster] getName]] && ![llength [[[$cell findITerm A] getNet] getBTerms]]} { return $cell }
}

# The register takes the place of `first`, and a new buffer the register's.
proc move_back {register first} {
    lassign [list [$register findITerm D] [$register findITerm Q] [$first findITerm A]] data output input
    lassign [list [$input getNet] [$data getNet] [$output getNet]] before row after
    set end [[buffer $row buf_4 [$register getLocation]] getFirstOutput]
    set launched [$end getNet]
    $end connect $after
    $output connect $launched
    $input connect $launched
    $data connect $before
    $register setLocation {*}[$first getLocation]
}

set moves {}
foreach cell [$::block getInsts] {
    if {![string match *dfxtp* [[$cell getMaster] getName]] || [repeater_before [$cell findITerm D]] eq ""} continue
    if {[set early [slack_at $cell D]] >= 0} continue
    set late [expr {[slack_at $cell Q] - $repeater_ns}]
    set pin [$cell findITerm D]
    set first ""
    while {$early < 0 && $late - $repeater_ns > $early && [set before [repeater_before $pin]] ne ""} {
        set pin [[set first $before] findITerm A]
        lassign [list [expr {$early + $repeater_ns}] [expr {$late - $repeater_ns}]] early late
    }
    if {$first ne ""} { lappend moves $cell $first }
}
foreach {cell first} $moves { move_back $cell $first }
puts "Moved [expr {[llength $moves] / 2}] registers back along their wires"
