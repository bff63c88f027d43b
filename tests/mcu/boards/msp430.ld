/* In the simulator all memory is RAM. Nothing clears .bss, so it is loaded as data. */
ENTRY(reset)
SECTIONS {
    . = 0x200;
    .text : { *(.text*) *(.rodata*) }
    .data : { *(.data*) *(.bss*) SHORT(0) }
    ASSERT(. < 0x6000, "the firmware runs into the requests")
    . = 0xfffe;
    .vectors : { SHORT(reset) }
}
