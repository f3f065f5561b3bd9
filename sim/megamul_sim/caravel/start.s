# Clears the static variables, runs main, and gives its result to the test bench.
  .section .text.start
  .globl _start
_start:
  la sp, _ram_end
  la t0, _static_end
1:
  beqz t0, 2f
  addi t0, t0, -4
  sw zero, 0(t0)
  j 1b
2:
  call main
  li t0, 0xF0FF0004
  sw a0, 0(t0)
3:
  j 3b
