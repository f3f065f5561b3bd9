# Lists the pins with less hold slack than a margin, at one corner and with extracted wires.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_current_odb
read_spef $::env(_SPEF)

set figures [open $::env(_FIGURES) w]
foreach path [find_timing_paths -path_delay min -slack_max $::env(_TILE_MARGIN) -group_path_count 1000000] {
    set is_on_tile [expr {[[[[$path pin] instance] cell] name] in $::env(_TILES)}]
    set slack [expr {[$path slack] * 1e9 - ($is_on_tile ? $::env(_TILE_MARGIN) : $::env(_MARGIN))}]
    if {$slack < 0} { puts $figures [join [list failing_hold [get_full_name [$path pin]] $slack] \t] }
}
close $figures
