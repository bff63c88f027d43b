/* QEMU loads .data and clears .bss in place. The vectors: stack, reset, NMI, hard fault. */
ENTRY(reset)
EXTERN(fault)
SECTIONS {
    . = 0;
    .text : { LONG(0x20020000) LONG(reset | 1) LONG(fault | 1) LONG(fault | 1) *(.text*) *(.rodata*) }
    . = 0x20000000;
    .data : { *(.data*) }
    .bss : { *(.bss*) }
    /DISCARD/ : { *(.ARM.exidx*) }
}
