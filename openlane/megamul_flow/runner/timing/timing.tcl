# Times one corner of a routed tile or chip, once. `signoff.py` does the arithmetic on the rows of figures.tsv.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_current_odb
proc wanted {part} { expr {$part in $::env(_PARTS)} }
if {[wanted ports]} { source [file dirname [info script]]/output_wires.tcl }
read_spef $::env(_SPEF)

source [file dirname [info script]]/figures.tcl
proc vertex {pin} { lindex [$pin vertices] 0 }
proc fans_out {pin} {
    set pins [$pin connected_pin_iterator]
    for {set count 0} {[$pins has_next]} {incr count} { $pins next }
    $pins finish
    expr {$count > 1}
}
proc constant {pin} { expr {[sta::pin_sim_logic_value $pin] in {0 1}} }

set clock [sta::find_clock clk]

# When the clock's rising edge, or what it launches, reaches a pin: in ns, or nothing if it does not.
proc arrival {pin edge bound} {
    set seconds [lindex [[vertex $pin] arrivals_clk $edge $::clock rise] [expr {$bound eq "max"}]]
    expr {abs($seconds) < 1 ? $seconds * 1e9 : ""}
}

# These come first: once paths are grouped by edge, the timer no longer pairs the edges of a pulse, and checks none.
# Both reports list the worst first.
set pulses [printed report_pulse_width_checks -digits 6]
set has_banks [llength [get_clocks -quiet half]]
proc worst_pulse {pins phase span} {
    if {![regexp -line "^$pins \\($phase\\).* (\\S+) \\(\[A-Z]+\\)" $::pulses - slack]} { error "no $phase pulse was checked" }
    row pulse $phase $slack $span
}
worst_pulse {\S+} high 0.5
worst_pulse [expr {$has_banks ? {\S+/CLK} : {\S+}}] low 0.5
if {$has_banks} { worst_pulse {\S+/clk[01]} low 1.5 }
if {[regexp {(\S+) \([A-Z]+\)} [printed report_check_types -min_period -digits 6] - slack]} {
    row pulse cycle $slack [expr {1 + $has_banks}]
}
report_check_types -min_period -min_pulse_width -violators > $folder/pulses.rpt

# Paths are grouped by where in the cycle they start and end, so each group's slack moves in step with the period.
set tiles [concat {*}[lmap name $::env(_TILES) { get_cells -filter "ref_name == $name" }]]
set reset [expr {[info exists reset_share] ? [get_ports rst] : ""}]
set starts [list rise -rise_from [get_clocks clk] 0 fall -fall_from [get_clocks clk] 0.5]
set ends [list rise -rise_to [get_clocks clk] 1 fall -fall_to [get_clocks clk] 0.5]
lappend starts input -from [lsearch -all -inline -exact -not $inputs $reset] $input_share
if {![info exists far_valid]} { set far_valid "" }
lappend ends output -to [lsearch -all -inline -exact -not [all_outputs] $far_valid] [expr {1 - $output_share}]
if {$far_valid ne ""} { lappend ends valid -to $far_valid [expr {1 - $output_share}] }
if {$reset ne ""} { lappend starts reset -from $reset $reset_share }
if {[llength $tiles]} {
    lappend starts tile -from $tiles 0
    lappend ends tile -to $tiles 1
}
if {$has_banks} {
    lappend starts bank_rise -rise_from [get_clocks half] 0 bank_fall -fall_from [get_clocks half] 0.5
    lappend ends bank_rise -rise_to [get_clocks half] 1
}
set latches [all_registers -level_sensitive -data_pins]
if {[llength $latches]} { lappend ends latch -to $latches 0.5 }
foreach {start from sources begins} $starts {
    foreach {end to sinks due} $ends {
        group_path -name $start-$end $from $sources $to $sinks
        set span($start-$end) [expr {"$start-$end" eq "fall-fall" ? 1 : $due - $begins}]
    }
}
array set span {bank_rise-bank_rise 2 bank_fall-bank_rise 1.5}
if {[info exists span(reset-valid)]} { set span(reset-valid) [expr {$span(reset-valid) + 1}] } ;# see border.sdc

foreach check {setup hold} bound {max min} {
    set worst [printed report_checks -path_delay $bound -format slack_only -digits 6]
    foreach {- group slack} [regexp -all -inline -line {^(\S+) +(-?[0-9.]+) *$} $worst] {
        # Our latches shut at the falling edge. The timer gives data that comes while they are open no slack at all.
        if {$check eq "setup" && [string match *-latch $group]} {
            set path [printed report_checks -path_group $group -digits 6]
            if {![regexp {max time borrow +(\S+).*actual time borrow +(\S+)} $path - most taken]} {
                error "the timer does not say what a latch borrows: $path"
            }
            set slack [expr {$slack + $most - $taken}]
        }
        row $check {*}[string map {latch fall} [split $group -]] $span($group) $slack
    }
    set failing {}
    foreach path [find_timing_paths -path_delay $bound -slack_max 0 -group_path_count 1000000 -sort_by_slack] {
        set pin [get_full_name [$path pin]]
        if {[$path slack] < 0 && ![dict exists $failing $pin]} { dict set failing $pin [expr {[$path slack] * 1e9}] }
    }
    dict for {pin slack} $failing { row failing_$check $pin $slack }
    report_checks -path_delay $bound -group_path_count 3 -format full_clock_expanded -fields {fanout cap slew} \
        -digits 3 > $folder/$check.rpt
    report_checks -path_delay $bound -group_path_count 200 -format end -digits 3 > $folder/${check}_ends.rpt
}

# First against the constraints' own aim, and then against the libraries' limits alone.
row slews [sta::max_slew_violation_count]
list_overloaded

if {[wanted coverage]} {
    if {![check_setup -verbose -unconstrained_endpoints -no_clock -loops > $folder/unconstrained.rpt]} {
        row untimed "see unconstrained.rpt"
    }
    foreach {- name} [regexp -all -inline -line {^ (\S+)$} [printed report_parasitic_annotation -report_unannotated]] {
        if {[fans_out [sta::find_pin $name]]} { row untimed "$name drives a wire that was not extracted" }
    }
}
foreach gate [get_cells -quiet -filter "ref_name =~ *dlclk*"] {
    set enable [$gate find_pin GATE]
    row gate [get_full_name $gate] [get_property $enable slack_max] [get_property $enable slack_min]
}
foreach tile $tiles {
    foreach pin [get_pins -of_objects $tile] {
        set direction [get_property $pin direction]
        if {$direction ni {input output} || [$pin port_name] eq "clk" || ![fans_out $pin] || [constant $pin]} continue
        set roles [lmap edge [get_timing_edges -to $pin] { $edge role }]
        foreach role [expr {$direction eq "input" ? {setup hold} : {{Reg Clk to Q}}}] {
            if {$role ni $roles} { row untimed "[get_full_name $pin] has no $role arc" }
        }
    }
}

if {[wanted clock]} {
    set times [lmap pin [get_pins */CLK] {
        lassign [[vertex $pin] arrivals_clk rise $clock rise] early late
        if {[string match *dlclk* [[[$pin instance] cell] name]]} continue
        if {$late eq "" || !(0 < $late && $late < 1)} continue ;# behind a bank's gate
        expr {($early + $late) / 2 * 1e9}
    }]
    row clock [tcl::mathfunc::min {*}$times] [expr {[tcl::mathop::+ {*}$times] / [llength $times]}] \
        [tcl::mathfunc::max {*}$times]
}
if {[wanted power]} { source [file dirname [info script]]/cell_power.tcl }
if {[wanted ports]} { source [file dirname [info script]]/port_timing.tcl }
close $figures
