# Sourced at each corner of sign-off timing. Finds the shortest period that the layout meets.
#
# The slack at one period does not tell: a macro's read has half a cycle, and a port a share of one.

proc constrain {period} {
    set ::env(CLOCK_PERIOD) $period
    read_current_sdc
}

# How often the clock is too quick for a macro or a flip-flop itself.
proc pulse_violations {} {
    set report $::env(STEP_DIR)/$::corner_name/pulses.rpt
    report_check_types -min_period -min_pulse_width -violators > $report
    set file [open $report]
    set count [regexp -all {VIOLATED} [read $file]]
    close $file
    return $count
}

set stated $::env(CLOCK_PERIOD)
if {[string match nom_* $corner_name]} {
    set fails [expr {$stated / 4.0}]
    set meets [expr {$stated * 4.0}]
    while {$meets - $fails > 0.002 * $fails} {
        set period [expr {sqrt($fails * $meets)}]
        constrain $period
        if {[worst_slack -max] >= 0 && ![pulse_violations]} { set meets $period } else { set fails $period }
    }
    if {$meets < $stated * 4.0} { write_metric_num megamul__period__corner:$corner_name $meets }
    constrain $stated
}
write_metric_int megamul__pulse__count__corner:$corner_name [pulse_violations]
write_metric_int megamul__unconstrained__corner:$corner_name \
    [expr {![check_setup -unconstrained_endpoints -no_clock -loops]}]
write_metric_num megamul__leakage__corner:$corner_name [lindex [sta::design_power $corner_object] 2]
