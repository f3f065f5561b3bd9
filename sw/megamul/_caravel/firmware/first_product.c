// Tests the cache, and squares 2^2048 - 1. Returns 0, a megamul_status, or 100 for a wrong product.
#include "megamul.h"

#define BYTES 256

static uint8_t number[BYTES], square[2 * BYTES];

int main(void) {
  megamul_chip chip;
  uint32_t bad_word;
  for (unsigned byte = 0; byte < BYTES; byte++) number[byte] = 0xFF;

  megamul_status status = megamul_open(&chip);
  if (status == MEGAMUL_OK) status = megamul_self_test(&bad_word);
  if (status == MEGAMUL_OK) status = megamul_multiply(&chip, square, number, BYTES, number, BYTES);
  if (status != MEGAMUL_OK) return status;

  // The square is 2^4096 - 2^2049 + 1.
  for (unsigned byte = 0; byte < 2 * BYTES; byte++)
    if (square[byte] != (byte == 0 ? 1 : byte < BYTES ? 0 : byte == BYTES ? 0xFE : 0xFF)) return 100;
  return 0;
}
