MEMORY {
  flash (rx) : ORIGIN = 0x00000000, LENGTH = 256K
  ram (rw)   : ORIGIN = 0x20000000, LENGTH = 64K
}

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) *(.ARM.exidx*) . = ALIGN(8); } > flash

  /* The stack comes first, so that an overflow faults instead of running into the data. */
  .stack (NOLOAD) : { stack_limit = .; . += 32K; stack_top = .; } > ram
  .data : ALIGN(8) { data_start = .; *(.data*) . = ALIGN(8); } > ram AT > flash
  .bss (NOLOAD) : { bss_start = .; *(.bss*) . = ALIGN(8); bss_end = .; } > ram

  data_in_flash = LOADADDR(.data);
}
