"""What a workload costs on a configuration: area, time, energy and money, with no PDK and no tool."""
