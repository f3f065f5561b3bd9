# The setup slack through each pin of stops.txt, at one corner and with extracted wires.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_current_odb
read_spef $::env(_SPEF)

set stops [open $::env(STEP_DIR)/stops.txt]
set room [open $::env(STEP_DIR)/room.tsv w]
while {[gets $stops name] > 0} {
    set slack [get_property [sta::find_pin $name] slack_max]
    puts $room $name\t[expr {[string is double -strict $slack] ? $slack : Inf}]
}
close $room
close $stops
