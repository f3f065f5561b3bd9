# Measures a tile's ports for its timing model, with its derates but no uncertainty.
set_clock_uncertainty 0 clk
foreach port [all_inputs] {
    # The chip brings its own driver, and SDC has no command to take one away.
    sta::set_drive_cell_cmd NULL NULL $port NULL 0 0 NULL rise_fall all
    set net [get_nets -quiet [get_full_name $port]]
    set loads [lmap bound {min max} { expr {$net eq "" ? 0 : [$net capacitance [sta::cmd_corner] $bound] * 1e12} }]
    row input [get_full_name $port] {*}$loads
}
foreach port [all_outputs] { row output [get_full_name $port] [sta::pin_sim_logic_value [pin_of $port]] }
set_input_transition [lindex $::env(_SLEWS) 0] [all_inputs]

foreach slew $::env(_SLEWS) {
    set_input_transition $slew $inputs
    foreach port $inputs {
        set vertex [vertex [pin_of $port]]
        foreach edge {rise fall} {
            lassign [$vertex requireds_clk $edge $clock rise] held settled
            # An input that leads nowhere has no required time, which reads as zero or as infinite.
            if {$settled == 0 || abs($settled) > 1} continue
            row required [get_full_name $port] $edge [expr {$period - $settled * 1e9}] [expr {$held * 1e9}]
        }
    }
}

foreach load $::env(_LOADS) {
    load_outputs $load
    foreach port [all_outputs] {
        set pin [pin_of $port]
        foreach edge {rise fall} {
            foreach bound {min max} {
                set time [arrival $pin $edge $bound]
                if {$time eq ""} continue
                row launched [get_full_name $port] $edge $bound $time [expr {[[vertex $pin] slew $edge $bound] * 1e9}]
            }
        }
    }
}

# A slow edge at the clock's pin delays the first buffer, and so every register alike.
foreach slew $::env(_SLEWS) {
    set_input_transition $slew [get_ports clk]
    row tree {*}[lmap bound {min max} { arrival [lindex $border end] rise $bound }]
}
