# Puts the netlist on a floorplan that is drawn already. A bank's has every cell and tap; the wrapper is tapped here.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
source $::env(SCRIPTS_DIR)/openroad/common/set_power_nets.tcl
read_pnr_libs
read_lefs
read_current_netlist

foreach names [list $::env(VDD_NETS) $::env(GND_NETS)] use {POWER GROUND} {
    foreach name $names {
        set net [odb::dbNet_create $::block $name]
        $net setSpecial
        $net setSigType $use
        set port [odb::dbBTerm_create $net $name]
        $port setSpecial
        $port setSigType $use
        $port setIoType INOUT
    }
}
read_def -floorplan_initialize $::env(FP_DEF_TEMPLATE)

# OpenROAD staggers taps, and relies on the next row. Here a row may have no neighbour, so each has all its own.
set most_sites 62
if {$::env(DESIGN_NAME) eq "user_project_wrapper"} {
    [$::block findNet $::env(CLOCK_PORT)] setSigType CLOCK
    set master [$::db findMaster $::env(WELLTAP_CELL)]
    foreach row [$::block getRows] {
        lassign [$row getOrigin] x y
        set last [expr {[$row getSiteCount] - 1}]
        set gaps [expr {($last + $most_sites - 1) / $most_sites}]
        for {set number 0} {$number <= $gaps} {incr number} {
            set tap [odb::dbInst_create $::block $master tap_${y}_$number]
            $tap setOrient [$row getOrient]
            $tap setLocation [expr {$x + $last * $number / $gaps * [$row getSpacing]}] $y
            $tap setPlacementStatus LOCKED
        }
    }
} else {
    foreach net [$::block getNets] {
        if {[regexp {^(clk|\w+_clock|open_\d+)$} [$net getName]]} { $net setSigType CLOCK }
    }
}
write_metric_str design__die__bbox $::env(DIE_AREA)
write_views
