# Lists the routed netlist for LVS: each instance with its place, and each pin with its net.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_db $::env(CURRENT_ODB)
set block [ord::get_db_block]

set out [open $::env(STEP_DIR)/schematic.tsv w]
proc row {args} { puts $::out [join $args \t] }
foreach instance [$block getInsts] {
    set name [$instance getName]
    row instance $name [[$instance getMaster] getName] [$instance getOrient] {*}[$instance getOrigin]
    foreach pin [$instance getITerms] {
        set net [$pin getNet]
        if {$net ne "NULL"} {
            row pin $name [[$pin getMTerm] getName] [$net getName]
        } elseif {[$pin getIoType] ne "OUTPUT"} {
            error "$name/[[$pin getMTerm] getName] is connected to nothing"
        }
    }
}
foreach port [$block getBTerms] { row pin "" [$port getName] [[$port getNet] getName] }
close $out
