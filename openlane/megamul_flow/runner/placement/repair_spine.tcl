# Sizes and buffers the spine's slow paths, before there is a clock tree. With one, the timer slows to a standstill.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_current_odb
unset_propagated_clock [all_clocks]
source $::env(SCRIPTS_DIR)/openroad/common/set_rc.tcl
estimate_parasitics -placement

# A port shares none of its clock's way with a register, so derates will cost it a tenth of the tree's depth.
set lost [expr {1e-7 * [[$::block getDieArea] dy]}]
set_input_delay {*}$border [expr {$input_share * $period + $lost}] $inputs
set_input_delay {*}$border [expr {$reset_share * $period + $lost}] [get_ports rst]
set_output_delay {*}$border [expr {$output_share * $period + $lost}] [all_outputs]

source [file dirname [info script]]/buffers.tcl
set family restored
set repeater buf_8
source [file dirname [info script]]/registers_upstream.tcl
estimate_parasitics -placement
repair_timing -setup -verbose -skip_last_gasp -skip_gate_cloning -skip_pin_swap

# That can strip a wire of several repeaters in a row, which leaves it slower than it was with them.
foreach net [$::block getNets] {
    if {[llength [set pins [$net getITerms]]] ni {2 3} || [set driver [$net getFirstOutput]] eq "NULL"} continue
    set sinks [lsearch -all -inline -exact -not $pins $driver]
    set ends [list [place_of $driver] [place_of [lindex $sinks 0]]]
    if {[distance {*}$ends] <= 2 * $span || [distance [lindex $ends 1] [place_of [lindex $sinks end]]] > $span} continue
    set repeated [repeat $net {*}$ends]
    foreach sink $sinks { $sink connect $repeated }
}
estimate_parasitics -placement
report_checks -path_delay max -fields {fanout cap slew} -group_path_count 200 > $::env(STEP_DIR)/paths.rpt
write_views
