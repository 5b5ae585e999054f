/* Softmax of each row, stored as bf16 and computed in f32. A row stays in the cache between passes.
 */
#include <math.h>
#include <stdint.h>
#include <string.h>

typedef uint16_t bf16; /* The upper half of a float. */

static float widen(bf16 value) {
  const uint32_t bits = (uint32_t)value << 16;
  float wide;
  memcpy(&wide, &bits, sizeof wide);
  return wide;
}

/* To nearest, ties to even. */
static bf16 narrow(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return (bf16)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

static void normalise(const bf16* x, bf16* y, int64_t columns, float shift) {
  float total = 0;
  for (int64_t i = 0; i < columns; ++i) total += expf(widen(x[i]) - shift);
  for (int64_t i = 0; i < columns; ++i) y[i] = narrow(expf(widen(x[i]) - shift) / total);
}

void three_passes(const bf16* x, bf16* y, int64_t rows, int64_t columns) {
  for (int64_t row = 0; row < rows; ++row, x += columns, y += columns) {
    float largest = -INFINITY;
    for (int64_t i = 0; i < columns; ++i) largest = fmaxf(largest, widen(x[i]));
    normalise(x, y, columns, largest);
  }
}

/* A pass quicker, the same on paper, and wrong: expf overflows. */
void no_maximum(const bf16* x, bf16* y, int64_t rows, int64_t columns) {
  for (int64_t row = 0; row < rows; ++row, x += columns, y += columns) normalise(x, y, columns, 0);
}
