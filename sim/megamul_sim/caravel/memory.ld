/* Code and constants lie in flash. Static variables start as zero, and the stack has the rest of the RAM. */
MEMORY {
  flash : ORIGIN = 0x10000000, LENGTH = 64K
  ram : ORIGIN = 0, LENGTH = 1536
}
SECTIONS {
  .text : { KEEP(*(.text.start)) *(.text*) *(.rodata* .srodata*) . = ALIGN(4); } > flash
  .data : { *(.data* .sdata*) } > ram
  .bss (NOLOAD) : { *(.bss* .sbss*) . = ALIGN(4); _static_end = .; } > ram
  /DISCARD/ : { *(.eh_frame*) }
}
ASSERT(SIZEOF(.data) == 0, "a static variable has an initial value, which start.s does not copy")
_ram_end = ORIGIN(ram) + LENGTH(ram);
