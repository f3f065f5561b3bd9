# Lists the pins with less hold slack than a margin, at one corner and with extracted wires.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_current_odb
read_spef $::env(_SPEF)

set figures [open $::env(_FIGURES) w]
foreach path [find_timing_paths -path_delay min -slack_max $::env(_MARGIN) -group_path_count 1000000] {
    puts $figures [join [list failing_hold [get_full_name [$path pin]] [expr {[$path slack] * 1e9 - $::env(_MARGIN)}]] \t]
}
close $figures
