# Routes with OpenROAD's global and detailed routers. A net that still has its wires keeps them.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_current_odb
set_thread_count $::env(DRT_THREADS)
source $::env(SCRIPTS_DIR)/openroad/common/grt.tcl

set diode [lindex [split $::env(DIODE_CELL) /] 0]
proc route {} { detailed_route -droute_end_iter $::env(DRT_OPT_ITERS) -or_seed 42 -output_drc $::env(STEP_DIR)/drc.rpt }

# A repair after detailed routing costs another run of it, so the first is generous.
if {!$::env(_AGAIN)} { repair_antennas $diode -ratio_margin $::env(GRT_ANTENNA_REPAIR_MARGIN) }
route
for {set round 0} {$round < $::env(DRT_ANTENNA_REPAIR_ITERS) && [check_antennas]} {incr round} {
    if {![repair_antennas $diode -ratio_margin $::env(GRT_ANTENNA_REPAIR_MARGIN)]} break
    route
}
source [file dirname [info script]]/../power/decoupling.tcl
write_views
