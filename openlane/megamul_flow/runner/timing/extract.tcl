# Extracts the wires once, under every model of `extraction.py`.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_db $::env(CURRENT_ODB)

set index 0
foreach model $::env(_MODELS) {
    define_process_corner -ext_model_index $index $model
    incr index
}
extract_parasitics -ext_model_file $::env(STEP_DIR)/rules.txt -corner_cnt $index
write_spef $::env(STEP_DIR)/all.spef

set clocks [open $::env(STEP_DIR)/clock_nets.txt w]
foreach net [[ord::get_db_block] getNets] {
    if {[$net getSigType] eq "CLOCK"} { puts $clocks [$net getName] }
}
close $clocks
