# Extracts flat.gds. `extract unique` is left out, since it crashes on a macro and no two wires share a label.
if {[catch {
    if {[lindex [tech lambda] 1] < 2} { scalegrid 1 2 } ;# down to the 5 nm manufacturing grid
    crashbackups stop
    drc off
    gds read flat.gds
    snap internal
    foreach square [cellname list children squares] {
        load $square
        foreach margin {{-9 -9 0 69} {60 -9 69 69} {-9 -9 69 0} {-9 60 69 69}} {
            box values {*}[lmap edge $margin { string cat $edge um }]
            erase
        }
    }
    load squares
    select top cell
    flatten -dotoplabels $::env(TOP)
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
