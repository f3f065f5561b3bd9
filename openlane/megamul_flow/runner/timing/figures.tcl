# For the scripts that time one corner. They write rows to figures.tsv, in the folder of that run.
set folder $::env(_FOLDER)
set figures [open $folder/figures.tsv w]
proc row {args} { puts $::figures [join $args \t] }
proc printed {args} {
    sta::redirect_string_begin
    {*}$args
    sta::redirect_string_end
}

# Lists the pins whose slew or load is beyond their library's limit. It lifts the constraints' own, tighter aim.
proc list_overloaded {} {
    set_max_transition 1000 [current_design]
    set report [printed report_check_types -max_slew -max_capacitance -violators]
    set pins [regexp -all -inline -line {^(\S+) .*\(VIOLATED\)} $report]
    if {[llength $pins] / 2 < [sta::max_slew_violation_count] + [sta::max_capacitance_violation_count]} {
        error "the report of slews and loads lacks some of those that the timer counts"
    }
    set file [open $::folder/limits.rpt w]
    puts $file $report
    close $file
    return [lmap {- pin} $pins { row overloaded $pin; set pin }]
}
