
# A bank's gate passes at most every second pulse. Any two may follow at that distance, so this is its worst clock.
create_generated_clock -name half -source [get_ports clk] -edges {1 2 5} [get_pins region_*/GCLK]
set_clock_uncertainty -setup 0.25 half
set_clock_uncertainty -hold 0.1 half
