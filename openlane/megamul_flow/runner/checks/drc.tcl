# Magic's full design-rule check of one cell of a GDS. Writes a line for each finding: rule, then box in µm.
crashbackups stop
gds readonly true
gds read $::env(DRC_GDS)
if {[cellname list exists $::env(DRC_CELL)] eq "0"} { error "there is no cell $::env(DRC_CELL)" }
load $::env(DRC_CELL)
select top cell
drc euclidean on
drc style drc(full)
drc check
drc catchup

set scale [cif scale out]
set out [open $::env(DRC_REPORT).part w]
# Asking why checks the whole cell again, so count first.
set count [drc list count total]
if {$count != 0} {
    set findings [drc listall why]
    if {![llength $findings]} { error "Magic counts $count findings, but names none" }
    foreach {rule boxes} $findings {
        foreach box $boxes { puts $out "$rule\t[lmap edge $box { format %.3f [expr {$edge * $scale}] }]" }
    }
}
close $out
file rename -force $::env(DRC_REPORT).part $::env(DRC_REPORT)
