/* The functions of private/design.h for MSP430, in the original instruction set and the EABI's
 * calling convention. They need no multiplier, and no RAM beyond the key and a few saved registers.
 *
 * The state fills r4 to r11: four 32-bit words A to D, each a big-endian high half (H) and low half
 * (L). Round keys are such halves too. The diffusion layer is the twelve steps of
 * private/words8.h. A step is two XORs, a twist by 2 is a renaming, and the twists by 1 take eight
 * SWPBs in all. The shuffle before the steps comes with the S-boxes, which take each half apart
 * anyway, and can put it together in any register and either order. */
#include "private/config.h"

#if defined(FA_TINY_MSP430_ASSEMBLY)

#define AH r4
#define AL r5
#define BH r6
#define BL r7
#define CH r8
#define CL r9
#define DH r10
#define DL r11
#define PLAIN AH, AL, BH, BL, CH, CL, DH, DL
/* Where the shuffle puts each half. It also swaps the bytes of the first four. */
#define SHUFFLED CH, CL, AH, AL, DL, DH, BL, BH

#define KEY r12
#define TEMP r14
#define HELD r15

#define ROUND_KEY(i) (FA_TINY_ROUND_KEYS_OFFSET+16*(i))
/* Offsets in fa_tiny_sboxes8 of S1 and S2, and of their inverses. */
#define S_BOXES 0
#define X_BOXES 512

.macro entry name
        .balign 2
        .global \name
        .type   \name, @function
\name:
.endm

.macro enter
    .irp register, r4, r5, r6, r7, r8, r9, r10
        push    \register
    .endr
.endm

.macro leave
    .irp register, r10, r9, r8, r7, r6, r5, r4
        pop     \register
    .endr
        ret
.endm

/* Expands `action register, offset` for eight halves, in order. */
.macro each_half action, base, registers:vararg
    .set .Loffset, \base
    .irp register, \registers
        \action \register, .Loffset
    .set .Loffset, .Loffset + 2
    .endr
.endm

.macro from_key register, offset
        mov     \offset(KEY), \register
.endm

.macro to_key register, offset
        mov     \register, \offset(KEY)
.endm

.macro add_from_key register, offset
        xor     \offset(KEY), \register
.endm

/* A word access must be aligned, so the caller's buffers are read and written a byte at a time. */
.macro read_half pointer, register, spare
        mov.b   @\pointer+, \register
        mov.b   @\pointer+, \spare
        swpb    \register
        bis     \spare, \register
.endm

.macro read_state pointer
    .irp register, PLAIN
        read_half \pointer, \register, HELD
    .endr
.endm

.macro write_to_r13 register, offset
        mov.b   \register, \offset+1(r13)
        swpb    \register
        mov.b   \register, \offset(r13)
.endm

.macro swap_bytes registers:vararg
    .irp register, \registers
        swpb    \register
    .endr
.endm

/* ---- The round ---- */

.macro add_round_key registers:vararg
    .irp register, \registers
        xor     @KEY+, \register
    .endr
.endm

/* Puts the two bytes of `from` through a pair of boxes and into `to`, swapped or not. */
.macro look_up to, from, boxes, swapped
        mov.b   \from, TEMP
        swpb    \from
        mov.b   \from, \from
    .if \swapped
        mov.b   fa_tiny_sboxes8+\boxes+256(TEMP), \to
        mov.b   fa_tiny_sboxes8+\boxes(\from), TEMP
    .else
        mov.b   fa_tiny_sboxes8+\boxes(\from), \to
        mov.b   fa_tiny_sboxes8+\boxes+256(TEMP), TEMP
    .endif
        swpb    \to
        bis     TEMP, \to
.endm

/* Adds the next round key, applies the S-boxes and shuffles. The shuffle has two cycles. */
.macro substitute high_boxes, low_boxes
        add_round_key PLAIN
        mov     AH, HELD
        look_up AH, BH, \high_boxes, 1
        look_up BH, DL, \low_boxes, 0
        look_up DL, CH, \high_boxes, 0
        look_up CH, HELD, \high_boxes, 1
        mov     AL, HELD
        look_up AL, BL, \low_boxes, 1
        look_up BL, DH, \high_boxes, 0
        look_up DH, CL, \low_boxes, 0
        look_up CL, HELD, \low_boxes, 1
.endm

.macro mix to_high, to_low, from_high, from_low
        xor     \from_high, \to_high
        xor     \from_low, \to_low
.endm

/* From SHUFFLED to PLAIN. */
.macro diffuse
        mix     AH, AL, DL, DH
        mix     DH, DL, CH, CL
        mix     BH, BL, AH, AL
        mix     CH, CL, BL, BH
        swap_bytes CH, CL
        mix     AH, AL, CH, CL
        mix     DH, DL, CH, CL
        swap_bytes CH, CL
        mix     CH, CL, AL, AH
        swap_bytes BH, BL
        mix     BH, BL, DH, DL
        mix     BH, BL, CL, CH
        swap_bytes BH, BL
        mix     CH, CL, BL, BH
        mix     DH, DL, BL, BH
        mix     AH, AL, DL, DH
.endm

/* ---- One block ----
 *
 * The key is in r12, out in r13, and the cipher's input in r14. In CTR that input is the counter,
 * and the data is in r15; otherwise r15 is NULL. */

        .section .text.fa_tiny_crypt, "ax", @progbits
entry fa_tiny_crypt
        clr     r15
entry fa_tiny_ctr_block
        enter
        push    r13
        push    r15
        mov     r15, r13
        read_state r14
        tst     r13
        jeq     1f

        setc
    .irp i, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16
        adc.b   -\i(r14)
    .endr

1:      mov.b   @KEY, r13
        add     #ROUND_KEY(0), KEY
        jmp     3f
2:      diffuse
3:      substitute S_BOXES, X_BOXES
        diffuse
        substitute X_BOXES, S_BOXES
        sub     #2, r13
        jne     2b
        swap_bytes CH, CL, AH, AL
        add_round_key SHUFFLED

        pop     r13
        tst     r13
        jeq     4f
    .irp register, SHUFFLED
        read_half r13, TEMP, HELD
        xor     TEMP, \register
    .endr
4:      pop     r13
        each_half write_to_r13, 0, SHUFFLED
        leave

/* ---- Decryption keys: key in r12 ---- */

        .section .text.fa_tiny_diffuse_keys, "ax", @progbits
entry fa_tiny_diffuse_keys
        enter
        mov.b   @KEY, r13
        dec     r13
1:      each_half from_key, ROUND_KEY(1), SHUFFLED
        swap_bytes CH, CL, AH, AL
        diffuse
        each_half to_key, ROUND_KEY(1), PLAIN
        add     #16, KEY
        dec     r13
        jne     1b
        leave

/* ---- The key schedule: key in r12, bytes in r13 ----
 *
 * Round key 4g + i is W[i] ^ (W[i + 1] >>> n), where n depends on g alone. So each W is loaded
 * once, and rotated in registers by -3, -1, 1 and then 3 bits; whole halves are rotated by
 * addressing. KR and W0 to W3 wait in the places of round keys 7 to 11, and each W is overwritten
 * at its last use. That leaves nothing to wipe. */

.macro rotate_left_once
        rla     DL
    .irp register, DH, CL, CH, BL, BH, AL, AH
        rlc     \register
    .endr
        adc     DL
.endm

.macro rotate_right_twice
    .rept 2
        mov     DL, TEMP
    .irp register, TEMP, PLAIN
        rrc     \register
    .endr
    .endr
.endm

/* With KEY at W[i], makes round key 4 * group + i. The state is W[i + 1], rotated by the few bits
 * that separate `by` from the nearest multiple of 16. */
.macro make_round_key group, by
    .set .Loffset, (\by + 8) / 16 * 2
    .irp register, PLAIN
    .set .Loffset, .Loffset & 15
        mov     .Loffset(KEY), TEMP
        xor     \register, TEMP
        mov     TEMP, .Loffset+64*\group-128(KEY)
    .set .Loffset, .Loffset + 2
    .endr
.endm

/* The same, if the key has that round. r13 is its rounds less i. */
.macro make_round_key_if_used group, by
        cmp     #4*\group, r13
        jlo     8f
        make_round_key \group, \by
8:
.endm

        .section .text.fa_tiny_expand, "ax", @progbits
entry fa_tiny_expand
        enter
        push    r13
        mov.b   @KEY, TEMP
        add     #ROUND_KEY(8), KEY

        /* W0 is the first 16 bytes. KR is the other 4 * (rounds - 12), and then zeros. */
        call    #.Lread_state
        each_half to_key, 0, PLAIN
        clr     r4
        each_half to_key, -16, r4, r4, r4, r4, r4, r4, r4, r4
        sub     #12, TEMP
        rla     TEMP
        mov     TEMP, r5
        jeq     2f
        mov     KEY, r6
1:      read_half r13, r4, HELD
        mov     r4, -16(r6)
        incd    r6
        dec     r5
        jne     1b

2:      rla     TEMP
        rla     TEMP
        mov     #fa_tiny_key_constants, r13
        add     TEMP, r13
        call    #.Lodd_feistel_round
        call    #.Leven_feistel_round
        call    #.Lodd_feistel_round

        /* One pass for each W, counted by HELD. */
        sub     #48, KEY
        mov.b   -ROUND_KEY(8)(KEY), r13
        mov     #3, HELD
3:      each_half from_key, 16, PLAIN
        call    #.Lmake_round_keys
        dec     HELD
        jne     3b

        /* W0 is gone by now, and is read from the caller's bytes again. */
        mov     r13, TEMP
        pop     r13
        call    #.Lread_state
        mov     TEMP, r13
        call    #.Lmake_round_keys
        leave

.Lread_state:
        read_state r13
        ret

/* With the constant at r13 and W[i] at KEY, makes W[i + 1]. Both pointers move on. */
.Leven_feistel_round:
        call    #.Lread_state
        substitute X_BOXES, S_BOXES
        jmp     4f
.Lodd_feistel_round:
        call    #.Lread_state
        substitute S_BOXES, X_BOXES
4:      diffuse
        each_half add_from_key, -32, PLAIN
        each_half to_key, 0, PLAIN
        ret

.Lmake_round_keys:
    .rept 3
        rotate_left_once
    .endr
        make_round_key_if_used 4, 109
        rotate_right_twice
        make_round_key 1, 31
        rotate_right_twice
        make_round_key_if_used 3, 97
        rotate_right_twice
        make_round_key 0, 19
        make_round_key 2, 67
        add     #16, KEY
        dec     r13
        ret

#endif
