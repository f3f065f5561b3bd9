# As for a spine, with a trunk along the band from the wrapper's corner.
source [file dirname [info script]]/bands.tcl

proc lead_in {clock} {
    set places [way_in [$::block findBTerm $::env(CLOCK_PORT)]]
    return [list [chain $clock clkbuf_16 [lrange $places 0 end-1]] [lindex $places end]]
}

# A bank's gated registers are its last, and take the data. Clocked with the logic's, they need no delay cells.
set tile_register max

source [file dirname [info script]]/../clock/clock_tree.tcl
