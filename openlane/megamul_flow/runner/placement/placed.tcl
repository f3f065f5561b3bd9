# Moves the cells to where place.tcl put them.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_db $::env(CURRENT_ODB)
set_global_vars

set places [open $::env(STEP_DIR)/places.tsv]
while {[gets $places line] > 0} {
    lassign [split $line \t] name x y
    set cell [$::block findInst $name]
    $cell setLocation $x $y
    $cell setPlacementStatus PLACED
}
close $places
write_db $::env(SAVE_ODB)
