# What LibreLane needs to know about sky130A and its high-density cells. Lengths are in µm.

set hd sky130_fd_sc_hd
set ref $::env(PDK_ROOT)/sky130A/libs.ref/$hd
set tech $::env(PDK_ROOT)/sky130A/libs.tech
proc setting {name args} { set ::env($name) [expr {[llength $args] == 1 ? [lindex $args 0] : $args}] }
proc file_list {name path} { set ::env($name) [list $path] }

# Files
setting STD_CELL_LIBRARY $hd
foreach corner {tt_025C_1v80 ss_100C_1v60 ff_n40C_1v95} {
    lappend liberty *_$corner [list $ref/lib/${hd}__$corner.lib]
    foreach wires {nom min max} { lappend corners ${wires}_$corner }
}
foreach wires {nom min max} {
    lappend tech_lefs ${wires}_* $ref/techlef/${hd}__$wires.tlef
    lappend extraction_rules ${wires}_* $tech/librelane/rules.openrcx.sky130A.$wires.calibre
}
setting LIB $liberty
setting STA_CORNERS $corners
setting TECH_LEFS $tech_lefs
setting RCX_RULESETS $extraction_rules
setting DEFAULT_CORNER nom_tt_025C_1v80
setting TIMING_VIOLATION_CORNERS *tt*
file_list CELL_LEFS $ref/lef/$hd.lef
file_list CELL_GDS $ref/gds/$hd.gds
file_list CELL_CDLS $ref/cdl/$hd.cdl
# OpenROAD's router searches a grid of every layer's tracks, both ways. Ours all lie on met1's and met2's,
# which makes that grid a tenth as dense as with the PDK's own.
setting FP_TRACKS_INFO $tech/librelane/tracks.info
setting SYNTH_EXCLUDED_CELL_FILE $tech/librelane/$hd/synth_excluded.cells
setting PNR_EXCLUDED_CELL_FILE $tech/librelane/$hd/pnr_excluded.cells
setting MAGICRC $tech/magic/sky130A.magicrc
setting MAGIC_TECH $tech/magic/sky130A.tech
setting NETGEN_SETUP $tech/netgen/sky130A_setup.tcl
setting KLAYOUT_TECH $tech/klayout/tech/sky130A.lyt
setting KLAYOUT_PROPERTIES $tech/klayout/tech/sky130A.lyp
setting KLAYOUT_DEF_LAYER_MAP $tech/klayout/tech/sky130A.map
setting PRIMARY_GDSII_STREAMOUT_TOOL klayout

# Cells with a special job
setting PLACE_SITE unithd
setting WELLTAP_CELL ${hd}__tapvpwrvgnd_1
setting FP_TAPCELL_DIST 13
setting ENDCAP_CELL ${hd}__decap_3
setting DECAP_CELLS ${hd}__decap_12 ${hd}__decap_8 ${hd}__decap_6 ${hd}__decap_4 ${hd}__decap_3
setting FILL_CELLS ${hd}__fill_2 ${hd}__fill_1
setting CELL_PAD_EXCLUDE ${hd}__tap* ${hd}__decap* ${hd}__fill*
setting GPL_CELL_PADDING 0
setting DPL_CELL_PADDING 0
setting DIODE_CELL ${hd}__diode_2/DIODE
setting TRISTATE_CELLS ${hd}__ebuf*
setting SYNTH_DRIVING_CELL ${hd}__inv_2/Y
setting SYNTH_BUFFER_CELL ${hd}__buf_2/A/X
setting SYNTH_TIEHI_CELL ${hd}__conb_1/HI
setting SYNTH_TIELO_CELL ${hd}__conb_1/LO
setting CTS_ROOT_BUFFER ${hd}__clkbuf_16
setting CTS_CLK_BUFFERS ${hd}__clkbuf_16 ${hd}__clkbuf_8

# Electrical limits: fF, ns, pF
setting OUTPUT_CAP_LOAD 33.442
setting MAX_TRANSITION_CONSTRAINT 0.75
setting MAX_CAPACITANCE_CONSTRAINT 0.2

# Routing
setting RT_MIN_LAYER met1
setting RT_MAX_LAYER met5
setting GRT_LAYER_ADJUSTMENTS 0.99 0 0 0 0 0
setting IO_PIN_H_LAYER met3
setting IO_PIN_V_LAYER met2

# Power: rails on met1, fed by a mesh on met4 and met5
setting VDD_PIN VPWR
setting GND_PIN VGND
setting SCL_POWER_PINS VPWR VPB
setting SCL_GROUND_PINS VGND VNB
setting PDN_RAIL_LAYER met1
setting PDN_RAIL_WIDTH 0.48
setting PDN_RAIL_OFFSET 0
setting PDN_VERTICAL_LAYER met4
setting PDN_HORIZONTAL_LAYER met5
foreach {way pitch offset} {V 153.6 16.32 H 153.18 16.65} {
    setting PDN_${way}PITCH $pitch
    setting PDN_${way}OFFSET $offset
    setting PDN_CORE_RING_${way}OFFSET 6
    foreach part {PDN PDN_CORE_RING} {
        setting ${part}_${way}WIDTH 1.6
        setting ${part}_${way}SPACING 1.7
    }
}
