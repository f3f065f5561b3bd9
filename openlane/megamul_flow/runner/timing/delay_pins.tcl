# Puts each cell of delays.tsv in front of its pin, in the nearest free sites.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_pnr_libs
read_db $::env(CURRENT_ODB)
set_global_vars

# By the height of a row: its stretches, and the extent of each cell in it.
foreach row [$::block getRows] {
    set box [$row getBBox]
    lappend stretches([$box yMin]) [$box xMin] [$box xMax] [$row getOrient]
    set site [$row getSpacing]
}
foreach instance [$::block getInsts] {
    set box [$instance getBBox]
    lappend taken([$box yMin]) [list [$box xMin] [$box xMax]]
}

# The place nearest to x in one row, with a free site on either side, which leaves the router a way in.
proc place_in_row {y x width} {
    set cells [lsort -integer -index 0 [lappend ::taken($y)]]
    set best {}
    foreach {start end orientation} $::stretches($y) {
        foreach cell [list {*}$cells [list $end $end]] {
            lassign $cell left right
            set first [expr {$start + $::site}]
            set last [expr {min($left, $end) - $::site - $width}]
            if {$first <= $last} {
                set at [expr {$first + (min(max($x, $first), $last) - $first) / $::site * $::site}]
                if {$best eq "" || abs($at - $x) < abs([lindex $best 0] - $x)} { set best [list $at $orientation] }
            }
            set start [expr {max($start, $right)}]
            if {$start >= $end} break
        }
    }
    return $best
}

proc place_near {instance x y} {
    set width [[$instance getMaster] getWidth]
    set nearest Inf
    set rows [lmap row [array names ::stretches] { list [expr {abs($row - $y)}] $row }]
    foreach candidate [lsort -integer -index 0 $rows] {
        lassign $candidate rise row
        if {$rise >= $nearest} break
        lassign [place_in_row $row $x $width] at orientation
        if {$at ne "" && $rise + abs($at - $x) < $nearest} {
            set nearest [expr {$rise + abs($at - $x)}]
            set place [list $at $row $orientation]
        }
    }
    if {$nearest == Inf} { error "there is no room for a delay cell" }
    lassign $place at row orientation
    $instance setOrient $orientation
    $instance setLocation $at $row
    $instance setPlacementStatus PLACED
    lappend ::taken($row) [list $at [expr {$at + $width}]]
}

set delays [open $::env(STEP_DIR)/delays.tsv]
set number 0
while {[gets $delays line] > 0} {
    lassign [split $line \t] name cell
    while {[$::block findInst routed_hold[incr number]] ne "NULL"} {}
    set delay [odb::dbInst_create $::block [$::db findMaster $cell] routed_hold$number]
    set added [odb::dbNet_create $::block routed_hold${number}_net]

    set port [$::block findBTerm $name]
    set pin [expr {$port ne "NULL" ? $port : [sta::sta_to_db_pin [sta::find_pin $name]]}]
    set net [$pin getNet]
    if {[$net getWire] ne "NULL"} { odb::dbWire_destroy [$net getWire] }
    if {$port ne "NULL"} {
        # The net has the port's name, so it stays on that side.
        lassign [$port getFirstPinLocation] - x y
        foreach other [$net getITerms] { $other connect $added }
        set sides [list $added $net]
    } else {
        lassign [$pin getAvgXY] - x y
        $pin connect $added
        set sides [list $net $added]
    }
    foreach terminal {A X} side $sides { [$delay findITerm $terminal] connect $side }
    place_near $delay $x $y
}
write_views
