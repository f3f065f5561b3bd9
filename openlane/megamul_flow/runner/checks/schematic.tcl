# Lists the routed netlist for LVS: each instance with its place, each cell's inputs, and each net's pins.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_db $::env(CURRENT_ODB)
set block [ord::get_db_block]

set out [open $::env(STEP_DIR)/schematic.tsv w]
proc row {args} { puts $::out [join $args \t] }
foreach instance [$block getInsts] {
    set master [odb::dbInst_getMaster $instance]
    if {![info exists cells($master)]} { set cells($master) [$master getName] }
    row instance [odb::dbInst_getName $instance] $cells($master) \
        [odb::dbInst_getOrient $instance] {*}[odb::dbInst_getOrigin $instance]
}
foreach {master cell} [array get cells] {
    row inputs $cell {*}[lmap pin [$master getMTerms] {
        if {[$pin getIoType] eq "OUTPUT"} continue
        $pin getName
    }]
}
foreach net [$block getNets] {
    row net [odb::dbNet_getName $net] {*}[lmap pin [odb::dbNet_getITerms $net] { odb::dbITerm_getName $pin }]
}
foreach port [$block getBTerms] { row port [$port getName] [[$port getNet] getName] }
close $out
