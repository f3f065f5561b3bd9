# Puts the router's diodes and wires into the database, and then the decoupling cells.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_db $::env(CURRENT_ODB)
set_global_vars

foreach net [$::block getNets] {
    if {[$net getWire] ne "NULL"} { odb::dbWire_destroy [$net getWire] }
}
lassign [split $::env(DIODE_CELL) /] cell pin
set master [$::db findMaster $cell]
set diodes [open $::env(STEP_DIR)/diodes.txt]
while {[gets $diodes line] > 0} {
    lassign [split $line \t] net x y orientation
    set diode [odb::dbInst_create $::block $master diode_${x}_$y]
    $diode setOrient $orientation
    $diode setLocation $x $y
    $diode setPlacementStatus PLACED
    [$diode findITerm $pin] connect [$::block findNet $net]
}
close $diodes
read_def -floorplan_initialize $::env(STEP_DIR)/wires.def
source [file dirname [info script]]/../power/decoupling.tcl
write_views
