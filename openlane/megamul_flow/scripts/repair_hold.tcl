# Delays the paths that race the clock at any corner.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_current_odb
source $::env(SCRIPTS_DIR)/openroad/common/set_rc.tcl
estimate_parasitics -placement

# The delay gate is kept from every other step, which would use it as a buffer.
unset_dont_use sky130_fd_sc_hd__dlygate4sd3_1
# The slow corner misses this clock anyway, which must not stop the repair.
repair_timing -hold -verbose -allow_setup_violations -hold_margin $::env(PL_RESIZER_HOLD_SLACK_MARGIN) \
    -max_buffer_percent $::env(PL_RESIZER_HOLD_MAX_BUFFER_PCT)
set_dont_use sky130_fd_sc_hd__dlygate4sd3_1
source $::env(SCRIPTS_DIR)/openroad/common/dpl.tcl
write_views
