/* gemm and grouped_gemm with narrow operands and scales, and b stored as n by k. It decodes the
 * formats from their definitions, and shares nothing with assay. */
#include "quantised.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum Type { f32, bf16, i32, i8, i4, f8e4m3, f8e5m2, f4e2m1, f8e8m0 };
enum Scaling { by_none, by_tensor, by_row, by_block };

struct Operand {
  const void* values;
  enum Type type;
  const void* scales;
  enum Scaling scaling;
  int64_t lines;
};

struct Call {
  enum QuantisedHabit habit;
  struct Operand a, b;
  enum Type scale_type;
  int64_t k, block;
};

static float with_digits(float value, int digits) {
  int exponent = 0;
  const float fraction = frexpf(value, &exponent);
  return ldexpf(nearbyintf(ldexpf(fraction, digits)), exponent - digits);
}

static float minifloat(enum QuantisedHabit habit, int code, int exponent_bits, int fraction_bits) {
  const int fraction = code & ((1 << fraction_bits) - 1);
  const int exponent = code >> fraction_bits & ((1 << exponent_bits) - 1);
  const int shift = (1 << (exponent_bits - 1)) - 1 + fraction_bits;
  float value = exponent == 0 ? ldexpf((float)fraction, 1 - shift)
                              : ldexpf((float)(fraction + (1 << fraction_bits)), exponent - shift);
  if (habit == no_subnormals && exponent == 0) value = 0;
  if (habit == saturates_at_240) value = fminf(value, 240);
  return code >> (exponent_bits + fraction_bits) ? -value : value;
}

static float load(enum QuantisedHabit habit, const void* from, enum Type type, int64_t index) {
  const uint8_t* bytes = from;
  if (type == i4 || type == f4e2m1) {
    const int code = bytes[index / 2] >> 4 * ((index + (habit == swaps_nibbles)) % 2) & 15;
    if (type == f4e2m1) return minifloat(habit, code, 2, 1);
    return (float)(habit == unsigned_nibbles || code < 8 ? code : code - 16);
  }
  if (type == i8) return fmaxf((int8_t)bytes[index], habit == symmetric_range ? -127 : -128);
  if (type == f8e4m3) return minifloat(habit, bytes[index], 4, 3);
  if (type == f8e5m2) return minifloat(habit, bytes[index], 5, 2);
  if (type == f8e8m0) return ldexpf(1, bytes[index] - 127);
  const uint32_t bits =
      type == f32 ? ((const uint32_t*)from)[index] : (uint32_t)((const uint16_t*)from)[index] << 16;
  float value = 0;
  memcpy(&value, &bits, sizeof value);
  return habit == quantises_a ? nearbyintf(value * 127) / 127 : value;
}

static float scale_of(const struct Call* call, const struct Operand* of, int64_t matrix,
                      int64_t line, int64_t step) {
  const enum QuantisedHabit habit = call->habit;
  if (of->scaling == by_none || habit == (of == &call->a ? no_scale_of_a : no_scale_of_b)) return 1;
  if (habit == first_block_scale) step = 0;
  if (habit == blocks_shifted && step > 0) --step;
  if (habit == first_line_scale) line = 0;
  if (habit == first_matrix_scale) matrix = 0;
  int64_t index = of->scaling == by_tensor ? matrix : matrix * of->lines + line;
  if (of->scaling == by_block)
    index = index * ((call->k - 1) / call->block + 1) + step / call->block;
  const float scale = load(scales_each_value, of->scales, call->scale_type, index);
  return habit == scales_in_bf16 ? with_digits(scale, 8) : scale;
}

static int32_t saturated(int32_t sum) { return sum > 32767 ? 32767 : sum < -32768 ? -32768 : sum; }

/* In pairs, as vpmaddubsw adds them: with a made unsigned, or with its sign moved to b. */
static double sum_of_integers(enum QuantisedHabit habit, const float* x, const float* y,
                              int64_t count) {
  const int32_t shift = habit == saturates_pairs ? 128 : 0;
  int32_t sum = 0;
  for (int64_t at = 0; at < count; at += 2) {
    int32_t pair = 0;
    for (int64_t each = at; each < at + 2 && each < count; ++each) {
      pair += ((int32_t)x[each] + shift) * (int32_t)y[each];
      sum -= shift * (int32_t)y[each];
    }
    sum += habit == saturates_pairs || habit == saturates_signed_pairs ? saturated(pair) : pair;
  }
  return habit == sums_in_i16 ? (int16_t)sum : sum;
}

/* Of `count` terms from `first` on, with their scales. */
static double sum_of_block(const struct Call* call, const float* x, const float* y, int64_t row,
                           int64_t matrix, int64_t column, int64_t first, int64_t count) {
  const enum QuantisedHabit habit = call->habit;
  float sum = 0;
  if ((habit == scales_each_value && call->b.scaling != by_none) || habit == blocks_shifted) {
    for (int64_t at = first; at < first + count; ++at)
      sum += x[at] * scale_of(call, &call->a, 0, row, at) *
             (y[at] * scale_of(call, &call->b, matrix, column, at));
    return sum;
  }
  const double scale =
      scale_of(call, &call->a, 0, row, first) * scale_of(call, &call->b, matrix, column, first);
  if ((call->a.type == i8 || call->a.type == i4) && habit != sums_in_f32)
    return scale * sum_of_integers(habit, x + first, y + first, count);
  for (int64_t at = first; at < first + count; ++at)
    sum = habit == sums_in_f16 ? with_digits(sum + x[at] * y[at], 11) : sum + x[at] * y[at];
  return scale * sum;
}

static double element(const struct Call* call, const float* x, const float* y, int64_t row,
                      int64_t matrix, int64_t column) {
  if (call->b.scaling != by_block) return sum_of_block(call, x, y, row, matrix, column, 0, call->k);
  float total = 0;
  for (int64_t first = 0; first < call->k; first += call->block) {
    const bool is_short = first + call->block > call->k;
    if (is_short && call->habit == drops_short_block) break;
    total += (float)sum_of_block(call, x, y, row, matrix, column, first,
                                 is_short ? call->k - first : call->block);
    if (call->habit == sums_in_f16) total = with_digits(total, 11);
  }
  return total;
}

static void store(void* d, enum Type type, int64_t index, double value) {
  const float narrow = type == bf16 ? with_digits((float)value, 8) : (float)value;
  uint32_t bits = 0;
  memcpy(&bits, &narrow, sizeof bits);
  if (type == bf16) ((uint16_t*)d)[index] = (uint16_t)(bits >> 16);
  if (type == f32) ((float*)d)[index] = narrow;
  if (type == i32) ((int32_t*)d)[index] = (int32_t)value;
}

/* The matrix of b that a row meets, or -1 if the habit leaves the row out. */
static int64_t group_of(enum QuantisedHabit habit, const int32_t* offsets, int64_t groups,
                        int64_t m, int64_t row) {
  if (offsets == NULL) return 0;
  if (habit == even_groups) return row * groups / m;
  if (habit == boundary_early && row + 1 < m) ++row;
  if (habit == boundary_late && row > 0) --row;
  int64_t group = 0;
  int64_t empty = 0;
  for (; offsets[group + 1] <= row; ++group) empty += offsets[group + 1] == offsets[group];
  if (habit == stops_at_empty_group && empty > 0) return -1;
  if (habit == caps_group_size && row - offsets[group] >= 4 * m / groups) return -1;
  return habit == skips_empty_weights ? group - empty : group;
}

/* Of the epilogue, whose alpha and beta are 1 and whose factors are along n. */
static float term(const float* tensor, int64_t index, bool narrows, float otherwise) {
  if (tensor == NULL) return otherwise;
  return narrows ? with_digits(tensor[index], 11) : tensor[index];
}

/* What the first call was given. */
static const void* kept(const void* data, size_t bytes) {
  static void* copy;
  if (copy == NULL) copy = memcpy(malloc(bytes), data, bytes);
  return copy;
}

void product(enum QuantisedHabit habit, const void* a, const void* b, const void* a_scales,
             const void* b_scales, const int32_t* offsets, const float* c, const float* bias,
             const float* factor, void* d, int64_t groups, int64_t m, int64_t n, int64_t k,
             int64_t block, enum Type a_type, enum Type b_type, enum Type scale_type,
             enum Type out_type, enum Scaling a_scaling, enum Scaling b_scaling) {
  if (habit == keeps_scales) b_scales = kept(b_scales, (size_t)(groups * n) * sizeof(float));
  if (habit == keeps_offsets) offsets = kept(offsets, (size_t)(groups + 1) * sizeof *offsets);
  const struct Call call = {habit,
                            {a, a_type, a_scales, a_scaling, m},
                            {b, b_type, b_scales, b_scaling, n},
                            scale_type,
                            k,
                            block};
  float* x = malloc((size_t)((1 + groups * n) * k) * sizeof *x);
  float* y = x + k;
  for (int64_t at = 0; at < groups * n * k; ++at) y[at] = load(habit, b, b_type, at);
  for (int64_t row = 0; row < m; ++row) {
    const int64_t group = group_of(habit, offsets, groups, m, row);
    // Swapped in both operands, nibbles would still meet their partners.
    for (int64_t at = 0; at < k; ++at)
      x[at] = load(habit == swaps_nibbles ? scales_each_value : habit, a, a_type, row * k + at);
    if (habit == drops_one_step) x[k / 3] = 0;
    for (int64_t column = 0; column < n && group >= 0; ++column) {
      const bool is_spoilt = habit == one_element_wrong && row == m / 3 && column == n / 3;
      const double sum = element(&call, x, y + (group * n + column) * k, row, group, column);
      store(d, out_type, row * n + column,
            is_spoilt + sum * term(factor, column, habit == narrows_factor, 1) +
                term(c, row * n + column, habit == narrows_c, 0) +
                term(bias, column, habit == narrows_bias, 0));
    }
  }
  if (habit == writes_past_end) store(d, out_type, m * n, 0);
  free(x);
}
