# A block's delays and timing model at one corner, and its constraints as plain SDC.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_current_odb
read_spef $::env(_SPEF)
write_sdf -include_typ -divider . $::env(_STEM).sdf
write_timing_model $::env(_STEM).lib
write_sdc -no_timestamp $::env(SAVE_SDC)
