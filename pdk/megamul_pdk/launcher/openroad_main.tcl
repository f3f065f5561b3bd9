# Closes the gaps between OpenROAD's wheel and the programs that LibreLane expects, then runs the script.

foreach channel {stdout stderr} { fconfigure $channel -encoding utf-8 }

rename exit ::launcher_exit
proc exit {{status 0}} {
    if {$::launcher(metrics) ne ""} { utl::close_metrics $::launcher(metrics) }
    flush stdout
    ::launcher_exit $status
}

# LibreLane is written for a slightly newer OpenROAD.
proc est::check_corner_wire_cap {} { est::check_corner_wire_caps }
rename global_connect ::launcher_global_connect
proc global_connect {args} { ::launcher_global_connect }
rename repair_antennas ::launcher_repair_antennas
proc repair_antennas {args} {
    grt::set_allow_congestion [expr {"-allow_congestion" in $args}]
    ::launcher_repair_antennas {*}[lsearch -all -inline -exact -not $args -allow_congestion]
}

# Stand-alone OpenSTA needs no LEF, and scripts recognise it by the namespaces that it lacks.
proc ::launcher_pose_as_sta {} {
    rename ::namespace ::launcher_namespace
    proc ::namespace {args} {
        if {[lindex $args 0] eq "exists" && [lindex $args 1] in {::ord utl}} { return 0 }
        uplevel 1 [list ::launcher_namespace {*}$args]
    }
    if {[info exists ::env(_TCL_ENV_IN)]} { source $::env(_TCL_ENV_IN) }
    foreach variable {TECH_LEF CELL_LEFS MACRO_LEFS} {
        if {[info exists ::env($variable)]} {
            foreach lef $::env($variable) { read_lef $lef }
        }
    }
}

if {[catch {
    if {$::launcher(threads) ne "1"} { set_thread_count $::launcher(threads) }
    if {$::launcher(program) eq "sta"} { ::launcher_pose_as_sta }
    source $::launcher(script)
}]} {
    puts stderr "Error: $::errorInfo"
    exit 1
}
exit 0
