# Setup and hold into and out of a tile that stands between two rows of registers.
foreach lef {technology.lef cells.lef macro.lef} { read_lef $lef }
foreach library {cells.lib macro.lib} { read_liberty $library }
read_verilog netlist.v
link_design top
if {[file exists wires.spef]} { read_spef wires.spef }
create_clock -period 15 clk
set_propagated_clock clk
set_input_transition 0.12 clk
set_timing_derate -early 0.95
set_timing_derate -late 1.05

foreach bound {min max} {
    foreach bit {0 1 2 3 4 5 6 7} {
        foreach {way register} {-from before -to after} {
            set path [lindex [find_timing_paths -path_delay $bound $way [get_cells ${register}_$bit]] 0]
            puts "slack [expr {[$path slack] * 1e9}]"
        }
    }
}
