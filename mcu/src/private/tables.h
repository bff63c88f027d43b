/* The constants in tables.c, and how to read them from flash. */
#ifndef FA_TINY_TABLES_H
#define FA_TINY_TABLES_H

#include <stdint.h>

#include "config.h"

#if defined(__AVR__)
#include <avr/pgmspace.h>
/* LPM reaches 64 KiB. The stock linker scripts put sections named .progmem.gcc* straight after the
 * interrupt vectors, so these stay in reach however much PROGMEM data the program has. */
#define FA_TINY_FLASH(name) __attribute__((__section__(".progmem.gcc_fastaria_" #name)))
#define FA_TINY_READ(bits, entry) FA_TINY_READ_##bits(&(entry))
#define FA_TINY_READ_8 pgm_read_byte
#define FA_TINY_READ_16 pgm_read_word
#define FA_TINY_READ_32 pgm_read_dword
#else
#define FA_TINY_FLASH(name)
#define FA_TINY_READ(bits, entry) (entry)
#endif

/* The AVR assembly uses a byte of the state as the low byte of its entry's address. */
#if defined(FA_TINY_AVR_ASSEMBLY)
#define FA_TINY_PAGE_ALIGNED __attribute__((__aligned__(256)))
#else
#define FA_TINY_PAGE_ALIGNED
#endif

/* C1, C2, C3, C1, C2: each key size uses three in a row, starting at (rounds - 12) / 2. */
extern const uint8_t fa_tiny_key_constants[5][16];

/* The S-boxes, in the order of an odd round: S1, S2, and their inverses X1, X2. In an even round,
 * byte i of each four takes box i ^ 2. */
extern const uint8_t fa_tiny_sboxes8[4][256];

/* The same, with each entry of box i copied to every byte of a big-endian word except byte i. */
extern const uint32_t fa_tiny_sboxes32[4][256];

/* The same again, with the words' high halves and low halves in tables of their own. */
extern const uint16_t fa_tiny_sboxes16[4][2][256];

#endif
