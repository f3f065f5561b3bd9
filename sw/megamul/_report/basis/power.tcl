# A netlist's mean power over each NAME.vcd here, into NAME.watts: internal, switching and leakage.
# Arguments come from the environment, so that no path is read as Tcl.
read_lef $::env(TECHNOLOGY)
read_lef $::env(ABSTRACTS)
read_liberty $::env(LIBERTY)
read_verilog $::env(NETLIST)
link_design $::env(TOP)
create_clock -name clk -period $::env(PERIOD) [get_ports clk]
if {$::env(SPEF) ne ""} {
    read_spef $::env(SPEF)
    set_propagated_clock clk
}

foreach waveform [glob *.vcd] {
    read_vcd -scope $::env(SCOPE) $waveform

    # OpenSTA would silently guess the activity of a pin that the waveform does not name.
    report_activity_annotation > annotation.txt
    set file [open annotation.txt]
    regexp {vcd +(\d+)} [read $file] -> annotated
    close $file
    if {$annotated < 2 * [llength [get_cells *]]} { error "$waveform names only $annotated pins" }

    set file [open [file rootname $waveform].watts w]
    puts $file [lrange [sta::design_power [sta::cmd_corner]] 0 2]
    close $file
}
