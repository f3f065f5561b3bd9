# Lists the registers with less setup slack than a margin that could be clocked later, at one corner and with
# extracted wires. They need that much to spare in their hold, and in the paths that they launch.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_current_odb
read_spef $::env(_SPEF)

set margin $::env(_MARGIN)
set lacking {}
foreach path [find_timing_paths -path_delay max -slack_max $margin -group_path_count $::env(_MOST) -sort_by_slack] {
    set cell [[$path pin] instance]
    if {![string match *dfx* [[$cell cell] name]] || [dict exists $lacking $cell]} continue
    dict set lacking $cell [expr {$margin - [$path slack] * 1e9}]
}

proc slack {args} {
    set paths [find_timing_paths {*}$args]
    return [expr {[llength $paths] ? [[lindex $paths 0] slack] * 1e9 : Inf}]
}

set figures [open $::env(_FIGURES) w]
dict for {cell ns} $lacking {
    set spare [expr {min([slack -path_delay min -to $cell], [slack -path_delay max -from $cell])}]
    if {$spare > $margin + 2 * $ns} { puts $figures [join [list late_clock [get_full_name $cell]/CLK $ns] \t] }
}
close $figures
