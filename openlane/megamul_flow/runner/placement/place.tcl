# Global placement. Writes places.tsv, and leaves the database to placed.tcl, since it takes this copy apart.
#
# The placer sees only the logic's rectangle, with the macros' pins moved to its border. Given the channels too, it
# fills them with logic and takes many times as long.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
if {$::env(PL_ROUTABILITY_DRIVEN)} { read_pnr_libs } ;# without them, swapping a cell crashes
read_db $::env(CURRENT_ODB)
set_global_vars

set places [open $::env(STEP_DIR)/places.tsv w]
proc note {cell x y} { puts $::places "[$cell getName]\t$x\t$y" }
source [file dirname [info script]]/beside_macros.tcl

proc replace_by_ports {cell} {
    lassign [lmap edge $::env(CORE_AREA) { expr {int($edge * $::dbu)} }] left bottom right top
    foreach pin [$cell getITerms] {
        if {[$pin getNet] eq "NULL" || [[$pin getNet] isSpecial]} continue
        lassign [$pin getAvgXY] found x y
        # Tiles above a hub draw their spokes to places of their own along its top, the furthest nearest the middle.
        if {$y > $top && ![llength $::srams]} {
            set edge [clamp $x $left $right]
            set x [expr {$edge + (($left + $right) / 2 - $edge) * ($y - $top) / ([[$::block getDieArea] yMax] - $top)}]
        }
        set x [expr {min(max($x, $left), $right - 200)}]
        set y [expr {min(max($y, $bottom), $top - 200)}]
        set port [odb::dbBPin_create [odb::dbBTerm_create [$pin getNet] stand_in_[incr ::stand_ins]]]
        odb::dbBox_create $port [$::tech findLayer met2] $x $y [expr {$x + 200}] [expr {$y + 200}]
        $port setPlacementStatus FIRM
    }
    odb::dbInst_destroy $cell
}

# Wires crowd among the gates that select partial products, so those are placed as if they were of the largest size.
# Returns the share of the logic's rectangle that this takes.
proc thin_selectors {} {
    set added 0
    foreach cell [$::block getInsts] {
        if {![regexp {\.genblk\d+\.(first|second)$} [$cell getName]]} continue
        set small [$cell getMaster]
        set large [$::db findMaster [regsub {_1$} [$small getName] _4]]
        $cell swapMaster $large
        incr added [expr {([$large getWidth] - [$small getWidth]) * [$small getHeight]}]
    }
    set core [$::block getCoreArea]
    return [expr {double($added) / [$core dx] / [$core dy]}]
}

foreach net [$::block getNets] {
    if {[$net getSigType] eq "CLOCK"} { odb::dbNet_destroy $net }
}
set held [lsort -unique [hold_beside_macros]]
foreach cell $held { note $cell {*}[$cell getLocation] }
foreach cell [$::block getInsts] {
    if {[$cell isBlock]} {
        replace_by_ports $cell
    } elseif {[$cell isFixed]} {
        odb::dbInst_destroy $cell
    }
}
# A hypercube's links do not touch the hub, and its broadcast would draw control away from the ports. The next step
# places their registers.
foreach cell [$::block getInsts] {
    if {[regexp {^routing\.(link|relay|broadcast)_} [$cell getName]]} {
        note $cell 0 0
        odb::dbInst_destroy $cell
    }
}
foreach name [lsort [lmap cell $held { $cell getName }]] { replace_by_ports [$::block findInst $name] }
initialize_floorplan -die_area $::env(DIE_AREA) -core_area $::env(CORE_AREA) -site $::env(PLACE_SITE)

set density [expr {$::env(PL_TARGET_DENSITY_PCT) / 100.0 + ($::env(PL_ROUTABILITY_DRIVEN) ? [thin_selectors] : 0)}]
global_placement -density $density -pad_right $::env(GPL_CELL_PADDING)
foreach cell [$::block getInsts] { note $cell {*}[$cell getLocation] }
close $places
