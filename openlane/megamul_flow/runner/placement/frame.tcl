# Puts the netlist on a floorplan that is drawn already, power mesh and all, and taps its rows.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_pnr_libs
read_lefs
read_current_netlist

foreach {name use} {VPWR POWER VGND GROUND} {
    set net [odb::dbNet_create $::block $name]
    $net setSpecial
    $net setSigType $use
    set port [odb::dbBTerm_create $net $name]
    $port setSpecial
    $port setSigType $use
    $port setIoType INOUT
}
[$::block findNet $::env(CLOCK_PORT)] setSigType CLOCK
foreach cell [$::block getInsts] {
    if {[set gated [$cell findITerm GCLK]] ne "NULL"} { [$gated getNet] setSigType CLOCK }
}
read_def -floorplan_initialize $::env(FP_DEF_TEMPLATE)
tapcell -distance $::env(FP_TAPCELL_DIST) -tapcell_master $::env(WELLTAP_CELL) -endcap_master $::env(ENDCAP_CELL) \
    -halo_width_x 2 -halo_width_y 2
write_metric_str design__die__bbox $::env(DIE_AREA)
write_views
