# Extracts layout.gds with each library cell as a subcircuit of its own transistors.
if {[catch {
    if {[lindex [tech lambda] 1] < 2} { scalegrid 1 2 } ;# down to the 5 nm manufacturing grid
    crashbackups stop
    drc off
    # Fill has no transistors, and Magic loses the well's way through an array of it.
    foreach pattern {VIA* megamul_fill_* *__fill_*} { gds flatglob $pattern }
    gds read layout.gds
    load $::env(TOP)
    select top cell
    extract do local
    foreach part {resistance capacitance coupling adjust} { extract no $part }
    extract all
    ext2spice lvs
    ext2spice -o extracted.spice
} cause]} { puts "Error: $cause" }
quit -noprompt
