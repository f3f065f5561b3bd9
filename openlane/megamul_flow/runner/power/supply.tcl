# Lists the shapes of the supply nets and all that draws on them, in µm, for `supply.py`.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_db $::env(CURRENT_ODB)
set_global_vars

set shapes [open $::env(STEP_DIR)/shapes.tsv w]
proc row {args} { puts $::shapes [join $args \t] }
proc microns {args} { lmap length $args { expr {double($length) / $::dbu} } }
proc edges {box} { microns [$box xMin] [$box yMin] [$box xMax] [$box yMax] }

# Macros are mirrored or turned over, but never on their side.
proc placed {instance box} {
    lassign [dict get {R0 {1 1} MY {-1 1} MX {1 -1} R180 {-1 -1}} [$instance getOrient]] across up
    lassign [$instance getOrigin] x y
    lassign [lsort -integer [lmap edge {xMin xMax} { expr {$x + $across * [$box $edge]} }]] left right
    lassign [lsort -integer [lmap edge {yMin yMax} { expr {$y + $up * [$box $edge]} }]] bottom top
    microns $left $bottom $right $top
}

proc describe_via {via} {
    set cuts 0
    foreach box [$via getBoxes] {
        if {[[$box getTechLayer] getType] ne "CUT"} continue
        set cut [$box getTechLayer]
        incr cuts
    }
    list [[$via getBottomLayer] getName] [[$via getTopLayer] getName] [$cut getName] $cuts [expr {[$cut getResistance] / $cuts}]
}

foreach layer [$::tech getLayers] { row layer [$layer getName] [$layer getResistance] }

source $::env(SCRIPTS_DIR)/openroad/common/set_power_nets.tcl
foreach name {VPWR VGND} drawn [list $::env(VDD_NET) $::env(GND_NET)] {
    set net [$::block findNet $drawn]
    foreach port [$net getBTerms] {
        foreach pin [$port getBPins] {
            foreach box [$pin getBoxes] { row port:$name [[$box getTechLayer] getName] {*}[edges $box] }
        }
    }
    foreach wire [$net getSWires] {
        foreach box [$wire getWires] {
            if {![$box isVia]} {
                row wire:$name [[$box getTechLayer] getName] {*}[edges $box]
                continue
            }
            set via [$box getBlockVia]
            if {$via eq "NULL"} { set via [$box getTechVia] }
            if {![info exists vias($via)]} { set vias($via) [describe_via $via] }
            row via:$name {*}$vias($via) {*}[microns {*}[lrange [$box getViaXY] end-1 end]]
        }
    }
}

foreach instance [$::block getInsts] {
    set name [$instance getName]
    if {![$instance isBlock]} {
        row cell $name [$instance getOrient] {*}[edges [$instance getBBox]]
        continue
    }
    row macro $name [[$instance getMaster] getName] [$instance getOrient] {*}[edges [$instance getBBox]]
    foreach pin [$instance getITerms] {
        set supply [dict get {POWER VPWR GROUND VGND SIGNAL {} CLOCK {}} [[$pin getMTerm] getSigType]]
        if {$supply eq ""} continue
        foreach shape [[$pin getMTerm] getMPins] {
            foreach box [$shape getGeometry] {
                row pin:$supply:$name [[$box getTechLayer] getName] {*}[placed $instance $box]
            }
        }
    }
}
close $shapes
