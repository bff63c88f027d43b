/* Makes a program large: 100 KiB of PROGMEM data, and code enough to push the rest past 128 KiB. */
        .global ballast_data, ballast_code

        .section .progmem.data, "a", @progbits
ballast_data:
        .space  100 * 1024, 0x55

        .section .text.ballast, "ax", @progbits
ballast_code:
        .space  60 * 1024
