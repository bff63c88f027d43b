/* A Cortex-M under QEMU, which reaches the host's files by semihosting. Marks go to the file
 * `ticks`, as readings of SysTick. */
#include "../firmware/board.h"

enum { SYS_OPEN = 0x01, SYS_WRITE = 0x05, SYS_READ = 0x06, SYS_EXIT_EXTENDED = 0x20 };
enum { MODE_READ = 1, MODE_WRITE = 5, APPLICATION_EXIT = 0x20026 };

#define SYSTICK_CONTROL (*(volatile uint32_t *)0xe000e010)
#define SYSTICK_RELOAD (*(volatile uint32_t *)0xe000e014)
#define SYSTICK_VALUE (*(volatile uint32_t *)0xe000e018)

int main(void);
void reset(void);
void fault(void);

static uintptr_t requests, answers, ticks;

static uintptr_t semihost(uintptr_t call, uintptr_t a, uintptr_t b, uintptr_t c)
{
    uintptr_t arguments[3] = {a, b, c};
    register uintptr_t r0 __asm__("r0") = call;
    register uintptr_t *r1 __asm__("r1") = arguments;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

#define OPEN(name, mode) semihost(SYS_OPEN, (uintptr_t)(name), mode, sizeof(name) - 1)

void board_read(void *bytes, size_t len)
{
    if (len)
        semihost(SYS_READ, requests, (uintptr_t)bytes, len);
}

void board_write(const void *bytes, size_t len)
{
    if (len)
        semihost(SYS_WRITE, answers, (uintptr_t)bytes, len);
}

void board_mark(void)
{
    uint32_t now = SYSTICK_VALUE;
    semihost(SYS_WRITE, ticks, (uintptr_t)&now, sizeof now);
}

void fault(void)
{
    semihost(SYS_EXIT_EXTENDED, APPLICATION_EXIT, 99, 0);
}

void reset(void)
{
    requests = OPEN("requests", MODE_READ);
    answers = OPEN("answers", MODE_WRITE);
    ticks = OPEN("ticks", MODE_WRITE);
    SYSTICK_RELOAD = 0xffffff;
    SYSTICK_VALUE = 0;
    SYSTICK_CONTROL = 5; /* on, at the CPU's clock */
    while (!SYSTICK_VALUE)
        continue;
    semihost(SYS_EXIT_EXTENDED, APPLICATION_EXIT, (uintptr_t)main(), 0);
}
