/* An ATmega, whose spare I/O registers avr_simulator.c watches. */
#include <avr/io.h>

#include "../firmware/board.h"

void board_read(void *bytes, size_t len)
{
    for (uint8_t *byte = bytes; len; len--)
        *byte++ = GPIOR0;
}

void board_write(const void *bytes, size_t len)
{
    for (const uint8_t *byte = bytes; len; len--)
        GPIOR0 = *byte++;
}

void board_mark(void)
{
    GPIOR1 = 0;
}

__attribute__((destructor)) static void power_off(void)
{
    GPIOR2 = 0;
}
