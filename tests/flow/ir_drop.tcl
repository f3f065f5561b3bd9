# OpenROAD's own IR drop of the lane, with sign-off's activity, and fed as there: on met5 alone.
read_liberty cells.lib
read_db lane.odb
read_sdc lane.sdc
read_spef lane.nom.spef
set_power_activity -global -activity 1

foreach {net volts} {VPWR 1.8 VGND 0} {
    foreach pin [[[ord::get_db_block] findBTerm $net] getBPins] {
        foreach box [$pin getBoxes] {
            if {[[$box getTechLayer] getName] ne "met5"} { odb::dbBox_destroy $box }
        }
    }
    set_pdnsim_net_voltage -net $net -voltage $volts
    analyze_power_grid -net $net
}
