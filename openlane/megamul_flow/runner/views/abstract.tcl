# The LEF that lets a larger block place this one.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_db $::env(CURRENT_ODB)
write_abstract_lef -bloat_occupied_layers $::env(SAVE_LEF)
