"""Pipelined arithmetic. Every unit takes one operation a cycle, never stalls, and states its ``latency``."""
