# Finds the shortest period that a layout meets.
#
# The slack at one period does not tell: a macro's read has half a cycle, and a port a share of one.

proc constrain {period} {
    set ::env(CLOCK_PERIOD) $period
    read_current_sdc
}

# How often the clock is too quick for a macro or a flip-flop itself.
proc pulse_violations {report} {
    report_check_types -min_period -min_pulse_width -violators > $report
    set file [open $report]
    set count [regexp -all {VIOLATED} [read $file]]
    close $file
    return $count
}

# Writes no metric if the layout fails even at four times the stated period.
proc write_shortest_period {metric report} {
    set stated $::env(CLOCK_PERIOD)
    set fails [expr {$stated / 4.0}]
    set meets [expr {$stated * 4.0}]
    while {$meets - $fails > 0.002 * $fails} {
        set period [expr {sqrt($fails * $meets)}]
        constrain $period
        if {[worst_slack -max] >= 0 && ![pulse_violations $report]} { set meets $period } else { set fails $period }
    }
    if {$meets < $stated * 4.0} { write_metric_num $metric $meets }
    constrain $stated
}
