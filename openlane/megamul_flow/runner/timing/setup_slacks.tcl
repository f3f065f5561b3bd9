# What would mend the paths with less setup slack than a margin, and the slack through each pin of stops.txt.
# For one corner, with extracted wires.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_current_odb
read_spef $::env(_SPEF)
source [file dirname [info script]]/figures.tcl

# About how many ns `relieve` in repair.tcl would save from a driver to a load, which are points of a path.
proc gain {driver load} {
    set pin [get_property $driver pin]
    if {[$pin is_top_level_port] || ![$pin is_driver] || [[sta::sta_to_db_inst [$pin instance]] isBlock]} { return 0 }
    if {[regexp {(buf|inv)_(8|12|16)$} [[[$pin instance] cell] name]]} {
        return [expr {0.45 * ([get_property $load arrival] - [get_property $driver arrival]) - 0.15}]
    }
    return [expr {0.7 * [get_property $pin slew_max_[expr {[$driver edge] eq "^" ? "rise" : "fall"}]] - 0.25}]
}

# Lists the slowest nets of a path, as few as will do. Returns what it then still lacks.
proc buffer_slow_nets {path lacking} {
    set points [get_property $path points]
    set nets [lmap driver [lrange $points 0 end-1] load [lrange $points 1 end] {
        list [get_full_name [get_property $driver pin]] [gain $driver $load]
    }]
    foreach net [lsort -real -decreasing -index 1 $nets] {
        lassign $net driver ns
        if {$lacking <= 0 || $ns < 0.05} break
        row overloaded $driver
        set lacking [expr {$lacking - $ns}]
    }
    return $lacking
}

set margin $::env(_MARGIN)
set late {}
foreach path [find_timing_paths -path_delay max -slack_max $margin -group_path_count $::env(_MOST) -sort_by_slack] {
    set ns [buffer_slow_nets $path [expr {$margin - [$path slack] * 1e9}]]
    # A read would only need as much more delay for its hold.
    if {[string match */dout1* [get_full_name [get_property $path startpoint]]]} continue
    set cell [[$path pin] instance]
    if {$ns > 0 && [string match *dfx* [[$cell cell] name]] && ![dict exists $late $cell]} { dict set late $cell $ns }
}

# A register that is clocked later needs that much to spare in its hold, and in the paths that it launches.
dict for {cell ns} $late {
    set spare [lmap {pin check} {D slack_min Q slack_max} { get_property [$cell find_pin $pin] $check }]
    if {[tcl::mathfunc::min Inf {*}[lsearch -all -inline -not $spare {}]] > $margin + 2 * $ns} {
        row late_clock [get_full_name $cell]/CLK $ns
    }
}

set stops [open $::env(STEP_DIR)/stops.txt]
while {[gets $stops name] > 0} {
    set slack [get_property [sta::find_pin $name] slack_max]
    row room $name [expr {[string is double -strict $slack] ? $slack : Inf}]
}
close $stops
report_checks -path_delay max -group_path_count 10 -format full_clock_expanded -fields {fanout cap slew} \
    -digits 3 > $folder/setup.rpt
close $figures
