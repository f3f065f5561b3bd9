# OpenROAD's own IR drop of the lane, with sign-off's activity, and fed as there: on met5 alone.
read_liberty cells.lib
read_db lane.odb
read_sdc lane.sdc
read_spef lane.nom.spef
set_power_activity -global -activity 1

# It merges nodes within ten pitches, which would move a via by microns and the drop by 2%.
foreach layer {met1 met4} { [[ord::get_db_tech] findLayer $layer] setPitch 50 }

foreach {net volts} {VPWR 1.8 VGND 0} {
    foreach pin [[[ord::get_db_block] findBTerm $net] getBPins] {
        foreach box [$pin getBoxes] {
            if {[[$box getTechLayer] getName] ne "met5"} { odb::dbBox_destroy $box }
        }
    }
    set_pdnsim_net_voltage -net $net -voltage $volts
    analyze_power_grid -net $net
}
