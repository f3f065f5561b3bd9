# Moves the cells to where place.tcl put them.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_db $::env(CURRENT_ODB)
set_global_vars

set places [open $::env(STEP_DIR)/places.tsv]
while {[gets $places line] > 0} {
    lassign [split $line \t] name x y
    set cell [$::block findInst $name]
    $cell setLocation $x $y
    $cell setPlacementStatus PLACED
}
close $places

# A clock gate stands amid its registers. Its own clock is early, so a register that does nothing but enable it comes too.
source [file dirname [info script]]/buffers.tcl
foreach gate [$::block getInsts] {
    if {[set gated [$gate findITerm GCLK]] eq "NULL" || [bank_of $gate] ne ""} continue
    set sinks [lmap pin [[$gated getNet] getITerms] { expr {$pin eq $gated ? [continue] : [list $pin {*}[place_of $pin]]} }]
    set place [lmap axis {1 2} { mean [extent $sinks $axis] }]
    $gate setLocation {*}$place
    set enable [[$gate findITerm GATE] getNet]
    if {[llength [$enable getITerms]] == 2 && [[set driver [[$enable getFirstOutput] getInst]] findITerm CLK] ne "NULL"} {
        $driver setLocation {*}$place
    }
}
write_db $::env(SAVE_ODB)
