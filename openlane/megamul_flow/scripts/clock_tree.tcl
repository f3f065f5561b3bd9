# The clock tree of a tile or a spine. OpenROAD's is an H, which leaves over a nanosecond of skew on shapes like these.
#
# The registers are halved again and again, with a buffer amid each part. The quicker branches are then delayed, each
# as near the root as can be, so that neighbours share the delay and its variation.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_current_odb
source $::env(SCRIPTS_DIR)/openroad/common/set_rc.tcl
source [file dirname [info script]]/clock_buffers.tcl

set leaf_registers 24
set leaf_size 160000

# A sink is a pin, x and y. Returns the least and the most of one of those.
proc extent {sinks axis} {
    set values [lmap sink $sinks { lindex $sink $axis }]
    return [list [tcl::mathfunc::min {*}$values] [tcl::mathfunc::max {*}$values]]
}
proc size {sinks} {
    lassign [concat [extent $sinks 1] [extent $sinks 2]] left right bottom top
    return [list [expr {$right - $left}] [expr {$top - $bottom}]]
}
proc is_leaf {sinks} {
    return [expr {[llength $sinks] <= $::leaf_registers && [tcl::mathop::+ {*}[size $sinks]] <= $::leaf_size}]
}

# The sink nearest the middle, since the middle itself may be on a macro.
proc middle {sinks} {
    set centre [list [mean [extent $sinks 1]] [mean [extent $sinks 2]]]
    set ranked [lmap sink $sinks { list [lrange $sink 1 2] [distance [lrange $sink 1 2] $centre] }]
    return [lindex [lsort -integer -index 1 $ranked] 0 0]
}

# Large parts are halved by length, and small ones by count so that the leaves are full.
proc halves {sinks} {
    lassign [size $sinks] width height
    set axis [expr {$width > $height ? 1 : 2}]
    set sinks [lsort -integer -index $axis $sinks]
    set leaves [expr {([llength $sinks] + $::leaf_registers - 1) / $::leaf_registers}]
    if {max($width, $height) > $::span || $leaves == 1} {
        set last [lsearch -bisect -integer -index $axis $sinks [mean [extent $sinks $axis]]]
    } else {
        set last [expr {[llength $sinks] * ($leaves / 2) / $leaves - 1}]
    }
    return [list [lrange $sinks 0 $last] [lrange $sinks $last+1 end]]
}

# Returns a branch: the input of its buffer, and either its branches or, in a leaf, one of its registers.
proc grow {net from sinks} {
    set place [middle $sinks]
    set net [repeat $net $from $place]
    if {[is_leaf $sinks]} {
        set net [buffer $net 8 $place]
        foreach sink $sinks { [lindex $sink 0] connect $net }
        return [list [input_for $net] {} [lindex $sinks 0 0]]
    }
    set net [buffer $net 16 $place]
    set across [tcl::mathop::+ {*}[size $sinks]]
    set parts [list $sinks]
    foreach widest [list Inf [expr {2 * $::span}] $::span] {
        if {$across < $widest} { set parts [concat {*}[lmap part $parts { expr {[is_leaf $part] ? [list $part] : [halves $part]} }]] }
    }
    return [list [input_for $net] [lmap part $parts { grow $net $place $part }]]
}

# Notes when the clock reaches the last register of each branch.
proc measure {branch} {
    lassign $branch input branches register
    set times [expr {$register ne "" ? [arrival $register] : [lmap smaller $branches { measure $smaller }]}]
    return [set ::latest($input) [tcl::mathfunc::max {*}$times]]
}

proc balance {branch due share} {
    lassign $branch input branches
    set added [pad $input [expr {$share * ($due - $::latest($input))}]]
    foreach smaller $branches {
        set rest [expr {$share < 1 ? $::latest($input) : $due - $added}]
        balance $smaller $rest $share
    }
}

set clock [$::block findNet clk]
$clock setSigType CLOCK
set sinks {}
foreach pin [$clock getITerms] {
    $pin disconnect
    if {![[$pin getInst] isBlock]} { lappend sinks [list $pin {*}[[$pin getInst] getLocation]] }
}
set port [lrange [[$::block findBTerm clk] getFirstPinLocation] 1 2]
set tree [grow [buffer $clock 16 $port] $port $sinks]
set_propagated_clock [all_clocks]

# In two goes, since a pad's delay is only roughly known.
foreach share {0.8 1} {
    estimate_parasitics -placement
    balance $tree [measure $tree] $share
}
estimate_parasitics -placement
source [file dirname [info script]]/macro_clocks.tcl

source $::env(SCRIPTS_DIR)/openroad/common/dpl.tcl
estimate_parasitics -placement
foreach {pin first wanted} $hung { puts [format "%s: %.2f ns, for %.2f" [$pin getName] [arrival $pin] $wanted] }
puts [format "Registers: up to %.2f ns" [measure $tree]]
report_clock_latency
write_views
