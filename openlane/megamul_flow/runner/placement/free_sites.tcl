# Finds room for a new cell in a design whose cells must stay where they are.

# By the height of a row: its stretches, and the extent of each cell in it.
foreach row [$::block getRows] {
    set box [$row getBBox]
    lappend stretches([$box yMin]) [$box xMin] [$box xMax]
    set orientations([$box yMin]) [$row getOrient]
    set site [$row getSpacing]
    set origin [expr {[$box xMin] % $site}]
}
foreach instance [$::block getInsts] {
    set box [$instance getBBox]
    lappend taken([$box yMin]) [$box xMin] [$box xMax]
}
set heights [lsort -integer [array names stretches]]

# A row as text, with a 0 for each free site. It is made on first use.
proc sites_of {y} {
    if {[info exists ::sites($y)]} { return $::sites($y) }
    set marks [lrepeat [expr {[[$::block getDieArea] xMax] / $::site + 1}] 1]
    foreach mark {0 1} extents [list $::stretches($y) [lappend ::taken($y)]] {
        foreach {left right} $extents {
            for {set at [expr {$left / $::site}]} {$at < $right / $::site} {incr at} { lset marks $at $mark }
        }
    }
    return [set ::sites($y) [join $marks ""]]
}

# The nearest place with a free site on either side, which leaves the router a way in.
proc place_near {instance x y} {
    set count [expr {[[$instance getMaster] getWidth] / $::site}]
    set gap [string repeat 0 [expr {$count + 2}]]
    set wanted [expr {$x / $::site - 1}]
    set nearest Inf
    set below [lsearch -integer -bisect $::heights $y]
    for {set step 0} {$step < [llength $::heights]} {incr step} {
        set rows [lmap row [list [lindex $::heights $below-$step] [lindex $::heights [expr {$below + $step + 1}]]] {
            expr {$row ne "" && abs($row - $y) < $nearest ? $row : [continue]}
        }]
        if {![llength $rows]} break
        foreach row $rows {
            set sites [sites_of $row]
            foreach at [list [string first $gap $sites $wanted] [string last $gap $sites [expr {$wanted + $count + 1}]]] {
                set apart [expr {abs($row - $y) + abs($at - $wanted) * $::site}]
                if {$at >= 0 && $apart < $nearest} { lassign [list $apart [expr {$at + 1}] $row] nearest first chosen }
            }
        }
    }
    if {$nearest == Inf} { error "there is no room for another cell" }
    $instance setOrient $::orientations($chosen)
    $instance setLocation [expr {$::origin + $first * $::site}] $chosen
    $instance setPlacementStatus PLACED
    set ::sites($chosen) [string replace $::sites($chosen) $first [expr {$first + $count - 1}] [string repeat 1 $count]]
}
