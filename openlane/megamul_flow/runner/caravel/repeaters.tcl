# As for a spine, but OpenROAD would put the ports' buffers and ties where there are no rows.
source [file dirname [info script]]/bands.tcl

proc is_tie {cell} { string match *__conb_* [[$cell getMaster] getName] }

# The tie itself drives the pin, without the buffer that synthesis put between them.
proc tie_off {port} {
    set cell [[[$port getNet] getFirstOutput] getInst]
    if {[string match *__buf_* [[$cell getMaster] getName]]} {
        set inner [[$cell findITerm A] getNet]
        set source [$inner getFirstOutput]
        if {$source eq "NULL" || ![is_tie [$source getInst]] || [llength [$inner getITerms]] > 2} { return 0 }
        odb::dbInst_destroy $cell
        $source connect [$port getNet]
        odb::dbNet_destroy $inner
        set cell [$source getInst]
    }
    if {![is_tie $cell]} { return 0 }
    $cell setLocation {*}[landing $port]
    return 1
}

proc serve_ports {} {
    foreach port [$::block getBTerms] {
        set net [$port getNet]
        set pins [$net getITerms]
        if {[$port isSpecial] || ![llength $pins] || [$port getName] eq $::env(CLOCK_PORT)} continue
        if {[$port getIoType] eq "INPUT"} {
            set inner [chain $net buf_8 [way_in $port]]
        } elseif {[tie_off $port]} {
            continue
        } else {
            set inner [odb::dbNet_create $::block inner_[incr ::inner_nets]]
            set last [chain $inner buf_8 [lreverse [way_in $port]]]
            [$last getFirstOutput] connect $net
            odb::dbNet_destroy $last
        }
        foreach pin $pins { $pin connect $inner }
    }
}

source [file dirname [info script]]/../placement/repeaters.tcl
