# Lists the placed design for the router. router/design.h reads it.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_db $::env(CURRENT_ODB)
set_global_vars

set out [open $::env(STEP_DIR)/problem.txt w]
set layers {li1 -1 met1 0 met2 1 met3 2 met4 3}
proc corners {box} { return "[$box xMin] [$box yMin] [$box xMax] [$box yMax]" }
proc shapes {keyword boxes {least -1}} {
    foreach box $boxes {
        set layer [[$box getTechLayer] getName]
        if {[dict exists $::layers $layer] && [dict get $::layers $layer] >= $least} {
            puts $::out "$keyword [dict get $::layers $layer] [corners $box]"
        }
    }
}

# The database's Tcl interface cannot give a pin's antenna areas, so the step has read them from the LEF files.
set file [open $::env(STEP_DIR)/antenna_areas.txt]
set antenna_areas [read $file]
close $file

proc describe {master} {
    set name [$master getName]
    puts $::out "master $name [$master getWidth] [$master getHeight] [$master isBlock]"
    if {![$master isBlock]} { shapes inner [$master getObstructions] 0 }
    foreach pin [$master getMTerms] {
        if {[$pin getSigType] in {POWER GROUND}} continue
        puts $::out "pin [$pin getName] [dict get $::antenna_areas $name/[$pin getName]]"
        foreach port [$pin getMPins] { shapes shape [$port getGeometry] }
    }
    set ::names($master) $name
}

puts $out "die [corners [$::block getDieArea]]"
set diode [lindex [split $::env(DIODE_CELL) /] 0]
describe [$::db findMaster $diode]
puts $out "diode $diode"
foreach row [$::block getRows] { puts $out "row [$row getOrigin] [$row getSiteCount] [expr {[$row getOrient] eq {MX}}]" }

set flips {R0 {0 0} MY {1 0} MX {0 1} R180 {1 1}}
set count 0
foreach instance [$::block getInsts] {
    set master [$instance getMaster]
    if {![info exists names($master)]} { describe $master }
    puts $out "instance $names($master) [$instance getLocation] [dict get $flips [$instance getOrient]]"
    set numbers($instance) $count
    incr count
}

# The metal of a via of the power mesh, about its centre.
proc pads {via} {
    if {![info exists ::pads($via)]} {
        set ::pads($via) {}
        foreach box [$via getBoxes] {
            set layer [[$box getTechLayer] getName]
            if {[dict exists $::layers $layer]} { lappend ::pads($via) [dict get $::layers $layer] {*}[corners $box] }
        }
    }
    return $::pads($via)
}

proc supply {net} {
    foreach wire [$net getSWires] {
        foreach box [$wire getWires] {
            if {![$box isVia]} {
                shapes supply $box
                continue
            }
            set via [expr {[$box getBlockVia] eq "NULL" ? [$box getTechVia] : [$box getBlockVia]}]
            lassign [$box getViaXY] x y
            foreach {layer x0 y0 x1 y1} [pads $via] {
                puts $::out "supply $layer [incr x0 $x] [incr y0 $y] [incr x1 $x] [incr y1 $y]"
            }
        }
    }
}

foreach net [$::block getNets] {
    if {[$net isSpecial]} {
        supply $net
        continue
    }
    set pins [$net getITerms]
    set ports [$net getBTerms]
    if {[llength $pins] + [llength $ports] < 2} {
        foreach port $ports { shapes supply [[lindex [$port getBPins] 0] getBoxes] }
        continue
    }
    puts $out "net [$net getName] [expr {[$net getSigType] eq {CLOCK}}]"
    set driver [$net getFirstOutput]
    if {$driver ne "NULL"} { set pins [list $driver {*}[lsearch -all -inline -exact -not $pins $driver]] }
    foreach pin $pins { puts $out "terminal $numbers([$pin getInst]) [[$pin getMTerm] getName]" }
    foreach port $ports {
        set boxes [[lindex [$port getBPins] 0] getBoxes]
        shapes port $boxes
        # A pin that is wider than its wire, as Caravel's are, is in the way of the others.
        set box [lindex $boxes 0]
        if {min([$box getDX], [$box getDY]) > 500} { shapes supply $boxes }
    }
}
close $out
