# Part of place.tcl. Finds the cells that belong in a tile's channels, and puts them there.
source [file dirname [info script]]/buffers.tcl

proc only_load {pin} {
    set loads [lsearch -all -inline -exact -not [[$pin getNet] getITerms] $pin]
    return [expr {[llength $loads] == 1 ? [[lindex $loads 0] getInst] : ""}]
}
proc module_of {cell} { return [file rootname [$cell getName]] }

# The register that takes a bit of read data stands at the macro's pin, and so do the gates of its stop on the read bus.
proc hold_at_pins {macro} {
    set held {}
    foreach pin [$macro getITerms] {
        if {![string match dout1* [[$pin getMTerm] getName]] || [$pin getNet] eq "NULL"} continue
        lassign [$pin getAvgXY] found x y
        set away [expr {[$macro getOrient] eq "R0" ? 2720 : -2720}]
        set cell [only_load $pin]
        for {set rows 3} {$cell ne "" && $cell ni $held} {incr rows} {
            $cell setLocation $x [expr {$y + $rows * $away}]
            lappend held $cell
            set next [only_load [$cell getFirstOutput]]
            if {$next eq "" || ![string match *.stop_* [module_of $next]] || [module_of $next] ne [module_of $cell]} break
            set cell $next
        }
    }
    return $held
}

# The cells of a bank that share a net with this one, if it is one of a few bits' and no select line.
proc neighbours {cell bank most} {
    set found {}
    foreach pin [$cell getITerms] {
        if {[set net [$pin getNet]] eq "NULL" || [$net getSigType] ne "SIGNAL"} continue
        set own [lmap other [$net getITerms] { expr {[bank_of [$other getInst]] eq $bank ? [$other getInst] : [continue]} }]
        if {[llength $own] <= $most} { lappend found {*}$own }
    }
    return $found
}

# A whole bank: each bit's cells in the rows before its pin, what steers them in their midst, and the gate at the slot.
proc hold_bank {macro} {
    set bank [bank_of $macro]
    set reached {}
    foreach pin [$macro getITerms] {
        if {[set net [$pin getNet]] eq "NULL" || [$net getSigType] ne "SIGNAL"} continue
        foreach cell [lmap other [$net getITerms] { $other getInst }] {
            if {$cell ne $macro && [bank_of $cell] eq $bank} { lappend reached [list $cell [place_of $pin]] }
        }
    }
    set places [dict create $macro {}]
    for {set next 0} {$next < [llength $reached]} {incr next} {
        lassign [lindex $reached $next] cell at
        if {[dict exists $places $cell]} continue
        dict set places $cell [in_rows $at [expr {[incr count([channel_of $at])] % 5}]]
        foreach other [neighbours $cell $bank 6] { lappend reached [list $other $at] }
    }
    dict unset places $macro

    set rest [lmap cell $::bank_cells($bank) { expr {[$cell isBlock] || [dict exists $places $cell] ? [continue] : $cell} }]
    foreach round {1 2 3} {
        foreach cell $rest {
            set near [lmap other [neighbours $cell $bank Inf] {
                expr {$other ne $cell && [dict exists $places $other] ? [list $other {*}[dict get $places $other]] : [continue]}
            }]
            if {[llength $near]} { dict set places $cell [in_rows [lmap axis {1 2} { mean [extent $near $axis] }] 6] }
        }
    }
    foreach cell $rest {
        if {[$cell findITerm GCLK] ne "NULL" || ![dict exists $places $cell]} { dict set places $cell [slot_end $macro clk1] }
    }
    dict for {cell place} $places { $cell setLocation {*}$place }
    return [dict keys $places]
}

proc hold_beside_macros {} {
    foreach cell [$::block getInsts] { lappend ::bank_cells([bank_of $cell]) $cell }
    return [concat {*}[lmap macro $::srams { expr {[bank_of $macro] eq "" ? [hold_at_pins $macro] : [hold_bank $macro]} }]]
}
