"""Caravel's wrapper beside a RISC-V core that runs firmware, and under a scan tester."""
