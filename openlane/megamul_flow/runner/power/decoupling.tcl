# Puts one decoupling cell in each stretch of a row, from tap to tap, that has logic and room.
#
# These cells are three quarters li1, so filling every gap with them would break that layer's limit on density.

proc decouple {} {
    foreach row [$::block getRows] {
        lassign [$row getOrigin] x y
        set orientations($y) [$row getOrient]
        lappend rows($y) [list $x 0 start]
        set site [$row getSpacing]
    }
    foreach cell [$::block getInsts] {
        set master [$cell getMaster]
        if {![info exists kinds($master)]} {
            set role [expr {[regexp {__(tap|decap)} [$master getName]] ? "tap" : "logic"}]
            set kinds($master) [expr {[$master isBlock] ? "" : [list [$master getWidth] $role]}]
        }
        lassign [$cell getLocation] x y
        if {$kinds($master) ne ""} { lappend rows($y) [list $x {*}$kinds($master)] }
    }
    foreach y [lsort -integer [array names rows]] {
        lassign {0 0 0 0} end widest place has_logic
        foreach cell [lsort -integer -index 0 $rows($y)] {
            lassign $cell x width role
            if {$role ne "start" && $x - $end > $widest} { lassign [list [expr {$x - $end}] $end] widest place }
            set end [expr {$x + $width}]
            if {$role eq "logic"} {
                set has_logic 1
                continue
            }
            foreach sites {8 6 4 3} {
                if {!$has_logic || $sites * $site > $widest} continue
                set master [$::db findMaster sky130_fd_sc_hd__decap_$sites]
                set added [odb::dbInst_create $::block $master decoupling_${place}_$y]
                $added setOrient $orientations($y)
                $added setLocation $place $y
                $added setPlacementStatus PLACED
                break
            }
            lassign {0 0} widest has_logic
        }
    }
}
decouple
