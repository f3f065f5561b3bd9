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
proc only_load {pin} {
    set loads [lsearch -all -inline -exact -not [[$pin getNet] getITerms] $pin]
    return [expr {[llength $loads] == 1 ? [[lindex $loads 0] getInst] : ""}]
}
proc module_of {cell} { return [file rootname [$cell getName]] }

# The register that takes a bit of read data stands at the macro's pin, and so do the gates of its stop on the read bus.
proc hold_at_pins {macro} {
    set held {}
    foreach pin [$macro getITerms] {
        if {![string match dout1* [[$pin getMTerm] getName]] || [$pin getNet] eq "NULL"} continue
        lassign [$pin getAvgXY] found x y
        set away [expr {[$macro getOrient] eq "R0" ? 2720 : -2720}]
        set cell [only_load $pin]
        for {set rows 3} {$cell ne "" && $cell ni $held} {incr rows} {
            $cell setLocation $x [expr {$y + $rows * $away}]
            note $cell {*}[$cell getLocation]
            lappend held $cell
            set next [only_load [$cell getFirstOutput]]
            if {$next eq "" || ![string match *.stop_* [module_of $next]] || [module_of $next] ne [module_of $cell]} break
            set cell $next
        }
    }
    return $held
}

proc replace_by_ports {cell} {
    lassign [lmap edge $::env(CORE_AREA) { expr {int($edge * $::dbu)} }] left bottom right top
    foreach pin [$cell getITerms] {
        if {[$pin getNet] eq "NULL" || [[$pin getNet] isSpecial]} continue
        lassign [$pin getAvgXY] found x y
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

odb::dbNet_destroy [$::block findNet $::env(CLOCK_PORT)]
set still {}
foreach cell [$::block getInsts] {
    if {[$cell isBlock]} {
        lappend still $cell {*}[hold_at_pins $cell]
    } elseif {[$cell isFixed]} {
        odb::dbInst_destroy $cell
    }
}
dict for {cell -} [concat {*}[lmap cell $still { list $cell {} }]] { replace_by_ports $cell }
initialize_floorplan -die_area $::env(DIE_AREA) -core_area $::env(CORE_AREA) -site $::env(PLACE_SITE)

set density [expr {$::env(PL_TARGET_DENSITY_PCT) / 100.0 + ($::env(PL_ROUTABILITY_DRIVEN) ? [thin_selectors] : 0)}]
global_placement -density $density -pad_right $::env(GPL_CELL_PADDING)
foreach cell [$::block getInsts] { note $cell {*}[$cell getLocation] }
close $places
