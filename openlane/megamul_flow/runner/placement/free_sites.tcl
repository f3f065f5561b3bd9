# Finds room for a new cell in a design whose cells must stay where they are.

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
    if {$nearest == Inf} { error "there is no room for another cell" }
    lassign $place at row orientation
    $instance setOrient $orientation
    $instance setLocation $at $row
    $instance setPlacementStatus PLACED
    lappend ::taken($row) [list $at [expr {$at + $width}]]
}
