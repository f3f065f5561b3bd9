"""Central control: commands become passes, and passes one operation a cycle."""
