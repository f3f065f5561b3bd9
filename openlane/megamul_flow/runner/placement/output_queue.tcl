# Part of hypercube_links.tcl. The placer leaves the output's last queue beside the ring that feeds it. Its way to the
# ports has the less time, so each bit moves most of that way, and each copy of the selects goes amid its gates.

set way_left 0.4

proc draw_towards {cell port} {
    set goal [lrange [[$::block findBTerm $port] getFirstPinLocation] 1 2]
    $cell setLocation {*}[lmap now [$cell getLocation] end $goal { expr {int($end + ($now - $end) * $::way_left)} }]
}

set queue [lmap cell [$::block getInsts] { expr {[string match outlet.beats.* [$cell getName]] ? $cell : [continue]} }]
set bits {}
foreach cell $queue {
    if {![regexp {\.slot_\d\D+(\d+)} [$cell getName] - bit] || [$::block findBTerm m_axis_data_tdata\[$bit\]] eq "NULL"} continue
    dict set bits $cell $bit
    while {[llength [set loads [loads_of $cell]]] == 1} { dict set bits [set cell [[lindex $loads 0] getInst]] $bit }
}
foreach cell [lsort -unique [concat $queue [dict keys $bits]]] {
    draw_towards $cell [expr {[dict exists $bits $cell] ? "m_axis_data_tdata\[[dict get $bits $cell]\]" : "m_axis_data_tready"}]
}
foreach cell $queue {
    if {![string match *.relay_* [$cell getName]] || ![llength [loads_of $cell]]} continue
    set sinks [lmap pin [loads_of $cell] { list $pin {*}[place_of $pin] }]
    $cell setLocation {*}[lmap axis {1 2} { mean [extent $sinks $axis] }]
}
