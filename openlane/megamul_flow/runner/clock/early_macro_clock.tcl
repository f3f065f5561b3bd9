# Clocks the macros ahead of the registers, by taking out buffers that only balance the two clock trees.
#
# A read has just the second half of the cycle, and the macro's inputs have time to spare.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_current_odb

# About 0.85 ns. Any earlier, and read data would be lost before the registers have taken it.
set most 6

proc driver_of {pin} {
    set output [[$pin getNet] getFirstOutput]
    return [expr {$output eq "NULL" ? "" : [$output getInst]}]
}

proc bypass {buffer} {
    set before [[$buffer findITerm A] getNet]
    set after [[$buffer findITerm X] getNet]
    odb::dbInst_destroy $buffer
    foreach load [$after getITerms] { $load connect $before }
    odb::dbNet_destroy $after
}

set balancing {}
foreach instance [$::block getInsts] {
    if {![$instance isBlock]} continue
    for {set buffer [driver_of [$instance findITerm clk1]]} {$buffer ne ""} {set buffer [driver_of $input]} {
        if {[string match delaybuf* [$buffer getName]]} { dict set balancing [$buffer getName] $buffer }
        set input [$buffer findITerm A]
    }
}
foreach name [lrange [lsort -dictionary [dict keys $balancing]] 0 $most-1] {
    puts "Removing $name"
    bypass [dict get $balancing $name]
}
write_views
