# Takes out the decoupling cells. Routing puts them back, in what room is left.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_db $::env(CURRENT_ODB)
set_global_vars
foreach cell [$::block getInsts] {
    if {[string match decoupling_* [$cell getName]]} { odb::dbInst_destroy $cell }
}
write_db $::env(SAVE_ODB)
