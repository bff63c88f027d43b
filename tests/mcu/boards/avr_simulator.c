/* Runs AVR firmware under simavr: `avr_simulator CHIP ELF [CYCLES]`.
 *
 * GPIOR0 and the first serial port carry bytes, through host.c. A write to GPIOR1 prints the cycle
 * count, and one to GPIOR2 ends the run. So does reaching CYCLES. */
#include <stdio.h>
#include <stdlib.h>

#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>
#include <simavr/sim_io.h>

#include "../firmware/board.h"

enum { GPIOR0 = 0x3e, GPIOR1 = 0x4a, GPIOR2 = 0x4b };

static uint8_t on_read(avr_t *avr, avr_io_addr_t address, void *unused)
{
    (void)avr, (void)address, (void)unused;
    uint8_t byte;
    board_read(&byte, 1);
    return byte;
}

static void on_write(avr_t *avr, avr_io_addr_t address, uint8_t byte, void *unused)
{
    (void)unused;
    if (address == GPIOR0)
        board_write(&byte, 1);
    else if (address == GPIOR1)
        printf("mark %llu\n", (unsigned long long)avr->cycle);
    else
        exit(0);
}

static void on_serial(avr_irq_t *irq, uint32_t value, void *unused)
{
    (void)irq, (void)unused;
    uint8_t byte = (uint8_t)value;
    board_write(&byte, 1);
}

int main(int argc, char **argv)
{
    static elf_firmware_t firmware;
    avr_t *avr = argc >= 3 ? avr_make_mcu_by_name(argv[1]) : NULL;
    if (!avr || elf_read_firmware(argv[2], &firmware)) {
        fputs("usage: avr_simulator CHIP ELF [CYCLES]\n", stderr);
        return 2;
    }
    avr_init(avr);
    avr_load_firmware(avr, &firmware);
    avr->pc = firmware.flashbase; /* as the BOOTRST fuse would */

    avr_register_io_read(avr, GPIOR0, on_read, NULL);
    avr_register_io_write(avr, GPIOR0, on_write, NULL);
    avr_register_io_write(avr, GPIOR1, on_write, NULL);
    avr_register_io_write(avr, GPIOR2, on_write, NULL);
    uint32_t no_flags = 0; /* by default simavr echoes the port, and sleeps while it is polled */
    avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &no_flags);
    avr_irq_register_notify(avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), UART_IRQ_OUTPUT),
                            on_serial, NULL);

    avr_cycle_count_t limit = argc > 3 ? strtoull(argv[3], NULL, 10) : UINT64_MAX;
    while (avr->cycle < limit) {
        int state = avr_run(avr);
        if (state == cpu_Done || state == cpu_Crashed)
            return 1;
    }
    return 0;
}
