# Lists the paths with less hold slack than a margin, and those that are overloaded, at one corner.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_current_odb
if {[info exists ::env(_LATE_SPEF)]} {
    read_spef -min $::env(_SPEF)
    read_spef -max $::env(_LATE_SPEF)
} else {
    read_spef $::env(_SPEF)
}
source [file dirname [info script]]/figures.tcl

# The buffer that an overloaded net gets may be all the delay that a path lacks, so that path waits for a round.
if {$::env(_LISTS_OVERLOADED)} {
    foreach pin [list_overloaded] { set is_overloaded($pin) 1 }
}
proc kind_of {pins} {
    foreach pin $pins {
        if {[info exists ::is_overloaded($pin)]} { return waiting_hold }
    }
    expr {[lsearch $pins */dout1*] >= 0 ? "early_read" : "failing_hold"}
}

# Where a delay could go: the inputs of the cells on the way, from the last back to the first after the register.
proc stops_on {pins} {
    set stops {}
    foreach pin [lrange $pins 1 end] {
        if {[regexp {/(CLK|GATE|clk[01]?)$} [get_full_name $pin]]} break
        if {[$pin is_load]} { lappend stops [get_full_name $pin] }
    }
    return $stops
}

set near [find_timing_paths -path_delay min -slack_max $::env(_TILE_MARGIN) -group_path_count 1000000 \
    -endpoint_path_count 8 -unique_paths_to_endpoint]
foreach path $near {
    set is_on_tile [expr {[[[[$path pin] instance] cell] name] in $::env(_TILES)}]
    set slack [expr {[$path slack] * 1e9}]
    set spare [expr {$slack - ($is_on_tile ? $::env(_TILE_MARGIN) : $::env(_MARGIN))}]
    if {$spare >= 0} continue
    set pins [[$path path] pins]
    row [kind_of [lmap pin $pins { get_full_name $pin }]] [get_full_name [$path pin]] $spare $slack {*}[stops_on $pins]
}
row worst_hold [worst_slack -min]
report_checks -path_delay min -group_path_count 3 -format full_clock_expanded -fields {fanout cap slew} \
    -digits 3 > $folder/hold.rpt
close $figures
