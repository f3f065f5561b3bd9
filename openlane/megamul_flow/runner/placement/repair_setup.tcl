# Sizes and buffers the paths that miss the clock, then says how the design stands before routing.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_current_odb
source $::env(SCRIPTS_DIR)/openroad/common/set_rc.tcl
estimate_parasitics -placement

# It knows nothing of the macros that those repeaters lead round.
set threaded [lmap cell [$::block getInsts] { expr {[string match channel_* [$cell getName]] ? $cell : [continue]} }]
foreach cell $threaded { $cell setDoNotTouch 1 }
repair_timing -setup -verbose -skip_last_gasp -setup_margin $::env(PL_RESIZER_SETUP_SLACK_MARGIN)
foreach cell $threaded { $cell setDoNotTouch 0 }
source $::env(SCRIPTS_DIR)/openroad/common/dpl.tcl
estimate_parasitics -placement

puts "%OL_CREATE_REPORT paths.rpt"
report_checks -path_delay max -fields {fanout cap slew} -group_path_count 200
puts "%OL_END_REPORT"
write_views
