#include "megamul.h"

#define USER_BUS_ENABLE (*(volatile uint32_t*)0xF0003800)
#define PATIENCE (1u << 20)  // looks at the flags: several times the longest self-test
#define DIGIT_BYTES 3        // whole bytes need no shifts, which this core does a bit at a time

#define TRY(call)                              \
  do {                                         \
    megamul_status failure = (call);           \
    if (failure != MEGAMUL_OK) return failure; \
  } while (0)

static inline megamul_status wait_for(uint32_t flag) {
  for (uint32_t looks = PATIENCE; looks; looks--) {
    uint32_t flags = MEGAMUL_REGISTER(FLAGS) & (flag | MEGAMUL_FLAG_HALTED | MEGAMUL_FLAG_REFUSED);
    if (flags == flag) return MEGAMUL_OK;
    if (flags) return flags & MEGAMUL_FLAG_HALTED ? MEGAMUL_HALTED : MEGAMUL_REFUSED;
  }
  return MEGAMUL_SILENT;
}

megamul_status megamul_send(const megamul_command* command) {
  for (unsigned beat = 0; beat < MEGAMUL_COMMAND_BEATS; beat++) {
    TRY(wait_for(MEGAMUL_FLAG_COMMAND_ROOM));
    MEGAMUL_REGISTER(COMMAND) = command->beats[beat];
  }
  return MEGAMUL_OK;
}

megamul_status megamul_put(uint32_t beat) {
  TRY(wait_for(MEGAMUL_FLAG_INPUT_ROOM));
  MEGAMUL_REGISTER(INPUT) = beat;
  return MEGAMUL_OK;
}

megamul_status megamul_get(uint32_t* beat) {
  TRY(wait_for(MEGAMUL_FLAG_OUTPUT_READY));
  *beat = MEGAMUL_REGISTER(OUTPUT);
  return MEGAMUL_OK;
}

megamul_status megamul_open(megamul_chip* chip) {
  USER_BUS_ENABLE = 1;
  if (MEGAMUL_REGISTER(IDENTITY) != MEGAMUL_IDENTITY || MEGAMUL_REGISTER(LANES) != 1) return MEGAMUL_ABSENT;
  MEGAMUL_REGISTER(RESET) = 1;
  chip->cache_words = MEGAMUL_REGISTER(CACHE_WORDS);
  return MEGAMUL_OK;
}

megamul_status megamul_self_test(uint32_t* bad_word) {
  MEGAMUL_REGISTER(SELF_TEST) = MEGAMUL_SELF_TEST_RUNNING;
  TRY(wait_for(MEGAMUL_FLAG_DONE));
  uint32_t state = MEGAMUL_REGISTER(SELF_TEST);
  if (!(state & MEGAMUL_SELF_TEST_FINISHED)) return MEGAMUL_REFUSED;
  if (!(state & MEGAMUL_SELF_TEST_FAILED)) return MEGAMUL_OK;
  *bad_word = state >> MEGAMUL_SELF_TEST_ADDRESS_SHIFT;
  return MEGAMUL_BAD_MEMORY;
}

// The chip moves pairs of words. This is a loop, since the core cannot divide.
static uint32_t digits_in(size_t bytes) {
  uint32_t digits = 0;
  for (size_t covered = 0; covered < bytes; covered += 2 * DIGIT_BYTES) digits += 2;
  return digits;
}

static void begin(megamul_command* command, uint32_t opcode) {
  for (unsigned beat = 0; beat < MEGAMUL_COMMAND_BEATS; beat++) command->beats[beat] = 0;
  megamul_set(command, MEGAMUL_FIELD_OPCODE, opcode);
}

// With `digits`, a forward transform of so many from the port; without, an inverse one.
static megamul_status transform(uint32_t address, unsigned stages, uint32_t digits) {
  megamul_command command;
  begin(&command, MEGAMUL_OPCODE_TRANSFORM);
  megamul_set(&command, MEGAMUL_FIELD_ADDRESS, address);
  megamul_set(&command, MEGAMUL_FIELD_LENGTH, 1u << stages);
  megamul_set(&command, MEGAMUL_FIELD_STAGES, stages);
  megamul_set(&command, MEGAMUL_FIELD_INVERSE, !digits);
  megamul_set(&command, MEGAMUL_FIELD_SOURCE, digits ? MEGAMUL_PLACE_DIGITS : MEGAMUL_PLACE_CACHE);
  megamul_set(&command, MEGAMUL_FIELD_WORDS, digits);
  megamul_set_wide(&command, MEGAMUL_FIELD_SCALAR, 1);
  return megamul_send(&command);
}

// Sends the digit that starts at byte `from`. Bytes past the number's end are zero.
static inline megamul_status put_digit(const uint8_t* number, size_t bytes, size_t from) {
  union {
    uint32_t beat;
    uint8_t bytes[4];
  } digit = {0};
  for (unsigned byte = 0; byte < DIGIT_BYTES && from < bytes; byte++) digit.bytes[byte] = number[from++];
  return megamul_put(digit.beat);
}

// The first pass takes a digit of the lower half and then its partner in the upper, if that is sent at all.
static megamul_status take_operand(uint32_t address, unsigned stages, const uint8_t* number, size_t bytes) {
  uint32_t digits = digits_in(bytes), half = 1u << (stages - 1);
  TRY(transform(address, stages, digits));
  for (uint32_t digit = 0; digit < digits && digit < half; digit++) {
    TRY(put_digit(number, bytes, DIGIT_BYTES * digit));
    if (half + digit < digits) TRY(put_digit(number, bytes, DIGIT_BYTES * (half + digit)));
  }
  return MEGAMUL_OK;
}

static megamul_status multiply_spectra(uint32_t length) {
  megamul_command command;
  begin(&command, MEGAMUL_OPCODE_MULTIPLY_ADD);
  megamul_set(&command, MEGAMUL_FIELD_WORDS, length);
  megamul_set(&command, MEGAMUL_FIELD_MULTIPLIER_ADDRESS, length);
  megamul_set(&command, MEGAMUL_FIELD_ADDEND, MEGAMUL_PLACE_NONE);
  megamul_set_wide(&command, MEGAMUL_FIELD_SCALAR, 1);
  return megamul_send(&command);
}

// Divides by the length, and has the chip resolve the carries.
static megamul_status give_product(unsigned stages, uint8_t* product, size_t bytes) {
  uint64_t share = MEGAMUL_PRIME - 1;  // which 2^32 divides, so that p - share is the length's inverse
  while (stages--) share >>= 1;
  uint32_t digits = digits_in(bytes);
  megamul_command command;
  begin(&command, MEGAMUL_OPCODE_MULTIPLY_ADD);
  megamul_set(&command, MEGAMUL_FIELD_WORDS, digits);
  megamul_set(&command, MEGAMUL_FIELD_SINK, MEGAMUL_PLACE_DIGITS);
  megamul_set(&command, MEGAMUL_FIELD_DIGIT_BITS, 8 * DIGIT_BYTES);
  megamul_set(&command, MEGAMUL_FIELD_MULTIPLIER, MEGAMUL_PLACE_NONE);
  megamul_set(&command, MEGAMUL_FIELD_ADDEND, MEGAMUL_PLACE_NONE);
  megamul_set_wide(&command, MEGAMUL_FIELD_SCALAR, MEGAMUL_PRIME - share);
  TRY(megamul_send(&command));
  for (uint8_t* end = product + bytes; digits; digits--) {
    union {
      uint32_t beat;
      uint8_t bytes[4];
    } digit;
    TRY(megamul_get(&digit.beat));
    for (unsigned byte = 0; byte < DIGIT_BYTES && product < end; byte++) *product++ = digit.bytes[byte];
  }
  return MEGAMUL_OK;
}

megamul_status megamul_multiply(const megamul_chip* chip, uint8_t* product, const uint8_t* a, size_t a_bytes,
                                const uint8_t* b, size_t b_bytes) {
  if (a_bytes > 2 * chip->cache_words || b_bytes > 2 * chip->cache_words) return MEGAMUL_TOO_LARGE;
  if (!a_bytes || !b_bytes) {
    for (size_t byte = 0; byte < a_bytes + b_bytes; byte++) product[byte] = 0;
    return MEGAMUL_OK;
  }
  uint32_t digits = digits_in(a_bytes) + digits_in(b_bytes), length = 4;
  unsigned stages = 2;
  for (; length < digits; length *= 2) stages++;
  if (2 * length > chip->cache_words) return MEGAMUL_TOO_LARGE;

  TRY(take_operand(0, stages, a, a_bytes));
  TRY(take_operand(length, stages, b, b_bytes));
  TRY(multiply_spectra(length));
  TRY(transform(0, stages, 0));
  TRY(give_product(stages, product, a_bytes + b_bytes));
  return wait_for(MEGAMUL_FLAG_DONE);
}
