/* Test firmware: reads requests, performs them, and writes back all the memory that they had. */
#include "board.h"
#include "request.h"

/* With the key and the stack, this fits an ATmega328P's 2 KiB. */
static uint8_t arena[1100];

static uint16_t read_number(void)
{
    uint8_t bytes[2];
    board_read(bytes, sizeof bytes);
    return (uint16_t)(bytes[0] | (uint16_t)bytes[1] << 8);
}

static uint8_t *read_field(uint8_t **end, size_t *len)
{
    uint8_t *field = *end;
    *len = read_number();
    board_read(field, *len);
    *end += *len;
    return field;
}

int main(void)
{
    for (;;) {
        struct request r;
        r.operation = (enum operation)read_number();
        if (r.operation == QUIT)
            return 0;
        uint8_t *end = arena;
        size_t data_len;
        r.iv = read_field(&end, &r.iv_len);
        r.aad = read_field(&end, &r.aad_len);
        r.tag = read_field(&end, &r.tag_len);
        uint8_t *data = read_field(&end, &data_len);
        r.in = data + read_number();
        r.out = data + read_number();
        r.len = read_number();
        r.measure_stack = (uint8_t)read_number();
        r.stack_used = 0;

        int status = perform(&r);
        uint8_t answer[3] = {(uint8_t)status, (uint8_t)r.stack_used, (uint8_t)(r.stack_used >> 8)};
        board_write(answer, sizeof answer);
        board_write(arena, (size_t)(end - arena));
    }
}
