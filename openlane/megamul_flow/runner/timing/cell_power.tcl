# The power of each cell, into loads.tsv. The timer takes up to a millisecond for one, so in a large design an even
# sample of each kind of cell is measured, and the rest get its mean.
set_power_activity -global -activity $::env(_ACTIVITY)
set all [sta::network_leaf_instances]
set most_measured [expr {[llength $all] > 30000 ? 300 : Inf}]
foreach cell $all {
    if {[$cell liberty_cell] ne "NULL"} { lappend kinds([$cell liberty_cell]) $cell }
}

set loads [open $folder/loads.tsv w]
lassign {0 0} leakage total
foreach {- cells} [array get kinds] {
    set count [llength $cells]
    set sample [expr {min($count, $most_measured)}]
    lassign {{} 0} measured mean
    for {set i 0} {$i < $sample} {incr i} {
        set cell [lindex $cells [expr {$i * $count / $sample}]]
        lassign [sta::instance_power $cell [sta::cmd_corner]] - - leaks watts
        dict set measured $cell $watts
        set mean [expr {$mean + $watts / $sample}]
        set leakage [expr {$leakage + $leaks * $count / $sample}]
    }
    set total [expr {$total + $mean * $count}]
    foreach cell $cells {
        set watts [expr {[dict exists $measured $cell] ? [dict get $measured $cell] : $mean}]
        puts $loads [[sta::sta_to_db_inst $cell] getName]\t$watts
    }
}
close $loads
row power $leakage $total
