# Extracts flat.gds. `extract unique` is left out, since it crashes on a macro and no two wires share a label.
if {[catch {
    if {[lindex [tech lambda] 1] < 2} { scalegrid 1 2 } ;# down to the 5 nm manufacturing grid
    crashbackups stop
    drc off
    gds read flat.gds
    load $::env(TOP)
    select top cell
    extract do local
    extract no resistance
    if {!$::env(CAPACITANCE)} { foreach part {capacitance coupling adjust} { extract no $part } }
    extract all
    ext2spice lvs
    if {$::env(CAPACITANCE)} { ext2spice cthresh 0 }
    ext2spice -o extracted.spice
} cause]} { puts "Error: $cause" }
quit -noprompt
