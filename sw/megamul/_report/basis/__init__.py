"""What a report stands on: routed layouts, the calibration, and assumptions."""
