/* An MSP430 under mspdebug, which loads the requests into memory, saves the answers from it, and
 * logs accesses to I/O registers. The addresses are also in ../targets.py. */
#include "../firmware/board.h"

int main(void);

static const uint8_t *requests = (const uint8_t *)0x6000;
static uint8_t *answers = (uint8_t *)0xb000;

void board_read(void *bytes, size_t len)
{
    for (uint8_t *byte = bytes; len; len--)
        *byte++ = *requests++;
}

void board_write(const void *bytes, size_t len)
{
    for (const uint8_t *byte = bytes; len; len--)
        *answers++ = *byte++;
}

void board_mark(void)
{
    *(volatile uint8_t *)0xf0 = 0;
}

__asm__(".global reset, done\n"
        ".type done, @function\n"
        "reset: mov #0xff00, r1\n"
        "       call #main\n"
        "done:  jmp done\n");
