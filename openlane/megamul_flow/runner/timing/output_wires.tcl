# Part of timing.tcl, before the real wires are read. The timer's model of a wire includes its load, and is not made
# again when that changes. Reading the wires again would, but then everything is timed anew. So keep a model of each
# output's wire under each load.
proc pin_of {port} { sta::find_pin [get_full_name $port] }

foreach port [all_outputs] {
    set net [[$::block findBTerm [get_full_name $port]] getNet]
    if {[set driver [$net getFirstOutput]] eq "NULL"} continue
    lappend output_ends [sta::find_pin [[$driver getInst] getName]/[[$driver getMTerm] getName]] [pin_of $port]
}
# The usual load comes last, since these models outlast the reading of the real wires.
foreach load [list {*}$::env(_LOADS) [expr {$::env(OUTPUT_CAP_LOAD) / 1000.0}]] {
    set_load $load [all_outputs]
    read_spef -reduce $::env(_OUTPUT_SPEF)
    set wire_models($load) {}
    foreach {driver end} $output_ends {
        foreach edge {rise fall} {
            if {![llength [set model [sta::find_pi_elmore $driver $edge max]]]} continue
            lappend wire_models($load) $driver $end $edge $model [sta::find_elmore $driver $end $edge max]
        }
    }
}

proc load_outputs {load} {
    set_load $load [all_outputs]
    foreach {driver end edge model elmore} $::wire_models($load) {
        sta::set_pi_model_cmd $driver $edge all {*}$model
        sta::set_elmore_cmd $driver $end $edge all $elmore
    }
}
