# LibreLane's detailed routing, content with one way into each pin.
#
# Asked for three, the router makes up the number between the tracks. Each of those adds a line to the grid
# that every net nearby is searched on.
rename detailed_route route_with_options
proc detailed_route {args} { route_with_options -min_access_points 1 {*}$args }
source $::env(SCRIPTS_DIR)/openroad/drt.tcl
