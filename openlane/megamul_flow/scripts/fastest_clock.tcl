# Sourced at each corner of sign-off timing, for what LibreLane does not measure.
source [file dirname [info script]]/shortest_period.tcl

set pulses $::env(STEP_DIR)/$corner_name/pulses.rpt
if {[string match nom_* $corner_name]} { write_shortest_period megamul__period__corner:$corner_name $pulses }
write_metric_int megamul__pulse__count__corner:$corner_name [pulse_violations $pulses]
write_metric_int megamul__unconstrained__corner:$corner_name \
    [expr {![check_setup -unconstrained_endpoints -no_clock -loops]}]
write_metric_num megamul__leakage__corner:$corner_name [lindex [sta::design_power $corner_object] 2]
