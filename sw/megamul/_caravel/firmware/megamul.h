// A driver for megamul on Caravel's management core. It needs no library, no heap and no multiplier.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "megamul_commands.h"

typedef enum {
  MEGAMUL_OK,
  MEGAMUL_ABSENT,      // what answers is not a megamul with this command set
  MEGAMUL_BAD_MEMORY,  // the self-test read a word wrong
  MEGAMUL_TOO_LARGE,   // the product does not fit the cache
  MEGAMUL_HALTED,      // at an illegal command: MEGAMUL_REGISTER_ERROR says why, and megamul_open recovers
  MEGAMUL_REFUSED,     // an access was lost, or the chip has no self-test
  MEGAMUL_SILENT,      // the chip never became ready
} megamul_status;

typedef struct {
  uint32_t cache_words;
} megamul_chip;

// Enables the user bus, resets the chip and checks its identity.
megamul_status megamul_open(megamul_chip* chip);

// Runs March C- over the cache, which loses its contents. If a word is bad, stores the first one's address.
megamul_status megamul_self_test(uint32_t* bad_word);

// Numbers are bytes, the least significant first, and may lie in flash. `product` takes a_bytes + b_bytes.
// With each length rounded up to a multiple of 6, their sum may be 1,536 with a cache of 1,024 words.
megamul_status megamul_multiply(const megamul_chip* chip, uint8_t* product, const uint8_t* a, size_t a_bytes,
                                const uint8_t* b, size_t b_bytes);

// For programs of your own. Each of the three transfers waits until the chip is ready for it.

typedef struct {
  uint32_t beats[MEGAMUL_COMMAND_BEATS];
} megamul_command;

// Fills a field that is still zero: megamul_set(&command, MEGAMUL_FIELD_WORDS, 16).
static inline void megamul_set(megamul_command* command, unsigned lowest, unsigned width, uint32_t value) {
  command->beats[lowest / 32] |= value << lowest % 32;
  if (lowest % 32 && lowest % 32 + width > 32) command->beats[lowest / 32 + 1] |= value >> (32 - lowest % 32);
}

static inline void megamul_set_wide(megamul_command* command, unsigned lowest, unsigned width,
                                    uint64_t value) {
  megamul_set(command, lowest, 32, (uint32_t)value);
  megamul_set(command, lowest + 32, width - 32, (uint32_t)(value >> 32));
}

megamul_status megamul_send(const megamul_command* command);
megamul_status megamul_put(uint32_t beat);
megamul_status megamul_get(uint32_t* beat);

#define MEGAMUL_REGISTER(name) (*(volatile uint32_t*)(MEGAMUL_BUS_BASE + MEGAMUL_REGISTER_##name))
