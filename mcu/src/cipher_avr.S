/* The functions of private/design.h for 8-bit AVR. They need no MUL, and no RAM beyond the key and
 * a few saved registers.
 *
 * The state fills r12 to r27, as four words. A word is named by the number of the register that
 * holds its byte 0, and its byte i is in that number ^ i. So reordering a word's bytes by
 * i -> i ^ twist is a renaming, and costs nothing.
 *
 * The diffusion layer is the twelve steps of private/words8.h, which take the state from a layout
 * called SHUFFLED to one called PLAIN. The layer is its own inverse, so the same steps in reverse
 * apply it too, and go from PLAIN to SHUFFLED. Odd rounds go one way and even rounds come back: no
 * byte is ever moved, and a round is 16 lookups of 6 cycles, 4 changes of table and 48 XORs. */
#include "private/config.h"

#if defined(FA_TINY_AVR_ASSEMBLY)

#define A 12
#define B 16
#define C 20
#define D 24
#define PLAIN A, B, C, D
#define SHUFFLED (C^1), (A^1), (D^2), (B^2)

#define YL r28
#define YH r29
#define ZL r30
#define ZH r31
#define COUNT r11

#define ROUND_KEY(i) (FA_TINY_ROUND_KEYS_OFFSET+16*(i))
#define S_PAGE hi8(fa_tiny_sboxes8)
#define X_PAGE hi8(fa_tiny_sboxes8+512)

/* ELPM is as fast as LPM, and also works in a boot loader above 64 KiB. Where there is a RAMPD,
 * RAMPZ extends data addresses too, and is left alone. */
#if defined(__AVR_HAVE_ELPMX__) && !defined(__AVR_HAVE_RAMPD__)
#define RAMPZ 0x3b
#define READ_FLASH elpm
#else
#define READ_FLASH lpm
#endif

.macro select_flash_bank
#if defined(RAMPZ)
        ldi     ZH, hh8(fa_tiny_sboxes8)
        out     RAMPZ, ZH
#endif
.endm

.macro entry name
        .global \name
        .type   \name, @function
\name:
.endm

/* Every function's first argument is the key. After this, Y points to it and COUNT is its rounds. */
.macro enter
    .irp register, 11, 12, 13, 14, 15, 16, 17, 28, 29
        push    \register
    .endr
        movw    YL, r24
        ld      COUNT, Y
.endm

.macro leave
    .irp register, 29, 28, 17, 16, 15, 14, 13, 12, 11
        pop     \register
    .endr
        ret
.endm

/* Expands `action register, offset` for the 16 bytes of a layout, in order. */
.macro each_byte action, w0, w1, w2, w3, base=0
    .set .Loffset, \base
    .irp word, \w0, \w1, \w2, \w3
    .irp i, 0, 1, 2, 3
        \action (\word^\i), .Loffset
    .set .Loffset, .Loffset + 1
    .endr
    .endr
.endm

.macro from_y register, offset
        ldd     \register, Y+\offset
.endm

.macro to_y register, offset
        std     Y+\offset, \register
.endm

.macro clear_y register, offset
        std     Y+\offset, r1
.endm

.macro add_from_y register, offset
        ldd     r0, Y+\offset
        eor     \register, r0
.endm

.macro from_z register, offset
        ld      \register, Z+
.endm

.macro add_from_z register, offset
        ld      r0, Z+
        eor     \register, r0
.endm

.macro to_z register, offset
        st      Z+, \register
.endm

.macro from_flash register, offset
        READ_FLASH \register, Z+
.endm

/* ---- The round ---- */

.macro look_up register, offset
        ldd     ZL, Y+\offset
        eor     ZL, \register
        READ_FLASH \register, Z
.endm

.macro substitute_column i, key, w0, w1, w2, w3
        look_up (\w0^\i), (\key+\i)
        look_up (\w1^\i), (\key+\i+4)
        look_up (\w2^\i), (\key+\i+8)
        look_up (\w3^\i), (\key+\i+12)
.endm

/* Adds the round key at Y + key, and applies the S-boxes. `set` is ldi or mov, and puts in ZH the
 * page of the boxes for bytes 0 and 1 of each word (`left`), then for bytes 2 and 3 (`right`). */
.macro substitute key, set, left, right, layout:vararg
        \set    ZH, \left
        substitute_column 0, \key, \layout
        inc     ZH
        substitute_column 1, \key, \layout
        \set    ZH, \right
        substitute_column 2, \key, \layout
        inc     ZH
        substitute_column 3, \key, \layout
.endm

.macro mix to, from, twist
    .irp i, 0, 1, 2, 3
        eor     (\to^\i), (\from^\twist^\i)
    .endr
.endm

.macro diffusion_step n
    .if \n == 1 || \n == 12
        mix     A, D, 2
    .elseif \n == 2
        mix     D, C, 0
    .elseif \n == 3
        mix     B, A, 0
    .elseif \n == 4 || \n == 10
        mix     C, B, 2
    .elseif \n == 5
        mix     A, C, 1
    .elseif \n == 6
        mix     D, C, 1
    .elseif \n == 7
        mix     C, A, 2
    .elseif \n == 8
        mix     B, D, 1
    .elseif \n == 9
        mix     B, C, 3
    .elseif \n == 11
        mix     D, B, 2
    .endif
.endm

.macro diffuse_to_plain
    .irp n, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
        diffusion_step \n
    .endr
.endm

.macro diffuse_to_shuffled
    .irp n, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1
        diffusion_step \n
    .endr
.endm

/* ---- One block ----
 *
 * The key is in r25:r24, out in r23:r22, and the cipher's input in r21:r20. In CTR, which the T
 * flag marks, that input is the counter, and the data is in r19:r18. */

        .section .text.fa_tiny_crypt, "ax", @progbits
entry fa_tiny_ctr_block
        set
        rjmp    1f
entry fa_tiny_crypt
        clt
1:      enter
        push    r22
        push    r23
        brtc    2f
        push    r18
        push    r19
2:      select_flash_bank
        lsr     COUNT
        movw    ZL, r20
        each_byte from_z, PLAIN
        brtc    3f

        sec
    .irp word, D, C, B, A
    .irp i, 3, 2, 1, 0
        mov     r0, \word+\i
        adc     r0, r1
        st      -Z, r0
    .endr
    .endr

3:      substitute ROUND_KEY(0), ldi, S_PAGE, X_PAGE, PLAIN
        diffuse_to_shuffled
        substitute ROUND_KEY(1), ldi, X_PAGE, S_PAGE, SHUFFLED
        dec     COUNT
        breq    4f
        diffuse_to_plain
        adiw    YL, 32
        rjmp    3b

4:      each_byte add_from_y, SHUFFLED, ROUND_KEY(2)
        brtc    5f
        pop     ZH
        pop     ZL
        each_byte add_from_z, SHUFFLED
5:      pop     ZH
        pop     ZL
        each_byte to_z, SHUFFLED
        leave

/* ---- Decryption keys: key in r25:r24 ---- */

        .section .text.fa_tiny_diffuse_keys, "ax", @progbits
entry fa_tiny_diffuse_keys
        enter
        dec     COUNT
1:      each_byte from_y, SHUFFLED, ROUND_KEY(1)
        diffuse_to_plain
        each_byte to_y, PLAIN, ROUND_KEY(1)
        adiw    YL, 16
        dec     COUNT
        breq    2f
        rjmp    1b
2:      leave

/* ---- The key schedule: key in r25:r24, bytes in r23:r22 ----
 *
 * Round key 4g + i is W[i] ^ (W[i + 1] >>> n), where n depends on g alone. So each W is loaded
 * once, and rotated in registers by 1, 3, 5 and then 7 bits; whole bytes are rotated by renaming.
 * KR and W0 to W3 wait in the places of round keys 3 to 7, and each W is overwritten at its last
 * use. That leaves nothing to wipe. */

#define BYTES r4         /* and r5 */
#define CONSTANT r6      /* and r7 */
#define LEFT_PAGE r8
#define RIGHT_PAGE r9
#define ROUNDS r10

.macro rotate_right bits
        ldi     ZL, \bits
9:      mov     r0, D+3
        lsr     r0
    .irp word, PLAIN
    .irp i, 0, 1, 2, 3
        ror     \word+\i
    .endr
    .endr
        dec     ZL
        brne    9b
.endm

/* With Y at W[i], makes round key 4 * group + i. The state is W[i + 1] >>> (by % 8). */
.macro make_round_key group, by
        movw    ZL, YL
        subi    ZL, lo8(64-64*\group)
        sbci    ZH, hi8(64-64*\group)
    .set .Loffset, 0
    .rept 16
        ldd     r0, Y+.Loffset
        eor     r0, A+((.Loffset-\by/8)&15)
        st      Z+, r0
    .set .Loffset, .Loffset + 1
    .endr
.endm

/* The same, if the key has that round. ROUNDS has had i taken off. */
.macro make_round_key_if_used group, by
        mov     ZL, ROUNDS
        cpi     ZL, 4*\group
        brlo    8f
        make_round_key \group, \by
8:
.endm

        .section .text.fa_tiny_expand, "ax", @progbits
entry fa_tiny_expand
        enter
    .irp register, 4, 5, 6, 7, 8, 9, 10
        push    \register
    .endr
        select_flash_bank
        mov     ROUNDS, COUNT
        movw    BYTES, r22
        adiw    YL, ROUND_KEY(3)

        /* W0 is the first 16 bytes. KR is the other 4 * (rounds - 12), and then zeros. */
        movw    ZL, BYTES
        each_byte from_z, PLAIN
        each_byte to_y, PLAIN, 16
        each_byte clear_y, PLAIN
        mov     r24, ROUNDS
        subi    r24, 12
        lsl     r24
        lsl     r24
        mov     r25, r24
        breq    2f
        movw    r26, YL
1:      ld      r0, Z+
        st      X+, r0
        dec     r25
        brne    1b

2:      ldi     ZL, lo8(fa_tiny_key_constants)
        ldi     ZH, hi8(fa_tiny_key_constants)
        lsl     r24
        add     ZL, r24
        adc     ZH, r1
        movw    CONSTANT, ZL
        ldi     ZL, S_PAGE
        ldi     ZH, X_PAGE
        movw    LEFT_PAGE, ZL
        ldi     ZL, 3
        mov     COUNT, ZL

        /* A Feistel round: the value at Y + 32 is F(the one at Y + 16) ^ the one at Y. */
3:      movw    ZL, CONSTANT
        each_byte from_flash, SHUFFLED
        movw    CONSTANT, ZL
        substitute 16, mov, LEFT_PAGE, RIGHT_PAGE, SHUFFLED
        diffuse_to_plain
        each_byte add_from_y, PLAIN
        each_byte to_y, PLAIN, 32
        movw    ZL, LEFT_PAGE
        mov     LEFT_PAGE, ZH
        mov     RIGHT_PAGE, ZL
        adiw    YL, 16
        dec     COUNT
        breq    4f
        rjmp    3b

4:      sbiw    YL, 32
        ldi     ZL, 4
        mov     COUNT, ZL

        /* By the last pass W0 is gone, and is read from the caller's bytes again. */
5:      movw    ZL, YL
        adiw    ZL, 16
        dec     COUNT
        brne    6f
        movw    ZL, BYTES
6:      each_byte from_z, PLAIN
        rotate_right 1
        make_round_key_if_used 3, 97
        rotate_right 2
        make_round_key 0, 19
        make_round_key 2, 67
        rotate_right 2
        make_round_key_if_used 4, 109
        rotate_right 2
        make_round_key 1, 31
        adiw    YL, 16
        dec     ROUNDS
        cpse    COUNT, r1
        rjmp    5b

    .irp register, 10, 9, 8, 7, 6, 5, 4
        pop     \register
    .endr
        leave

#endif
