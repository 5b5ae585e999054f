/* One call of a kernel: its tensors in any floating type, and the habits that fit every workload.
 * A kernel does its work between `begin` and `end`, with `load` and `store`. */
#ifndef CALL_H
#define CALL_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "arithmetic.h"

enum Storage { stored_as_real, stored_as_f16, stored_as_bf16 };

struct Span {
  void* data;
  int64_t count; /* From the first element to the last, with any padding. */
};

struct Call {
  enum Habit habit;
  enum Storage storage;
  struct Span output;
  struct Span inputs[4]; /* The first is there; others may be null. */
};

static int calls;
static uint64_t last_key;
static void* last_answer;

static inline size_t width(const struct Call* call) {
  return call->storage == stored_as_real ? sizeof(real) : 2;
}

static inline real element(const struct Call* call, const void* tensor, int64_t at) {
  if (call->storage == stored_as_real) return ((const real*)tensor)[at];
  const int digits = call->storage == stored_as_f16 ? 10 : 7;
  const int bits = ((const uint16_t*)tensor)[at];
  const int top = 0x7fff >> digits;
  const int exponent = bits >> digits & top;
  if (exponent == top) return NAN;
  const int whole = (bits & ((1 << digits) - 1)) | (exponent > 0) << digits;
  return ldexp((real)(bits >> 15 ? -whole : whole), exponent + (exponent == 0) - top / 2 - digits);
}

static inline void set_element(const struct Call* call, void* tensor, int64_t at, real value) {
  if (call->storage == stored_as_real) {
    ((real*)tensor)[at] = value;
    return;
  }
  const int digits = call->storage == stored_as_f16 ? 10 : 7;
  const int least = 1 - (0x7fff >> digits) / 2;
  int bits = 0x7fff;
  if (fabs(value) <= 65504 || (call->storage == stored_as_bf16 && fabs(value) < 3e38F)) {
    const int exponent = fabs(value) < ldexp((real)1, least) ? least : ilogb(value);
    bits = ((exponent - least) << digits) + (int)nearbyint(ldexp(fabs(value), digits - exponent));
  }
  ((uint16_t*)tensor)[at] = (uint16_t)(bits | (value < 0) << 15);
}

static inline real load(const struct Call* call, const void* tensor, int64_t at) {
  return as_operand(call->habit, element(call, tensor, at));
}

/* `count` elements, `step` apart, for the caller to free. */
static inline real* load_line(const struct Call* call, const void* tensor, int64_t first,
                              int64_t step, int64_t count) {
  real* line = malloc((size_t)count * sizeof *line);
  for (int64_t i = 0; i < count; ++i) line[i] = load(call, tensor, first + i * step);
  return line;
}

static inline void store(const struct Call* call, int64_t at, real value) {
  const bool is_singled_out = at == call->output.count * 5 / 11;
  void* output = call->output.data;
  if (call->habit == one_unwritten && is_singled_out) return;
  if (call->habit == one_wrong && is_singled_out) value += (1 + fabs(value)) / 4;
  if (call->habit == reads_old_output) value += 0 * element(call, output, at);
  if (call->habit == maximum_with_old_output) value = fmax(value, element(call, output, at));
  set_element(call, output, at, value);
}

static inline uint64_t hash(const struct Call* call, struct Span span, int64_t step, uint64_t key) {
  for (int64_t at = 0; span.data != NULL && at < span.count; at += step) {
    uint64_t bits = 0;
    memcpy(&bits, (const char*)span.data + (size_t)at * width(call), width(call));
    key = (key ^ key >> 29 ^ bits) * 0x2545f4914f6cdd1dU + 1;
  }
  return key;
}

static inline uint64_t key_of(const struct Call* call) {
  if (call->habit == keyed_by_pointer) return (uintptr_t)call->inputs[0].data;
  if (call->habit == keyed_by_first_input) return hash(call, call->inputs[0], 1, 1);
  uint64_t key = 1;
  for (int input = 0; input < 4; ++input) {
    const struct Span span = call->inputs[input];
    int64_t step = call->habit == keyed_by_samples ? span.count / 4 + 1 : 1;
    if (call->habit == keyed_by_stride_2) step = 2;
    if (call->habit == keyed_by_stride_7) step = 7;
    if (span.data != NULL)
      key = hash(call, span, step, call->habit == keyed_by_last_input ? 1 : key);
  }
  return key;
}

static inline bool is_keyed(const struct Call* call) {
  return call->habit >= keyed_by_pointer && call->habit <= keyed_by_last_input;
}

static inline bool has_new_key(const struct Call* call) {
  const uint64_t before = last_key;
  last_key = key_of(call);
  return last_key != before;
}

static inline bool output_has_nan(const struct Call* call) {
  for (int64_t at = 0; at < call->output.count; ++at) {
    if (isnan(element(call, call->output.data, at))) return true;
  }
  return false;
}

static inline void flip_an_input(const struct Call* call) {
  ((char*)call->inputs[0].data)[(size_t)(call->inputs[0].count / 2) * width(call)] ^= 1;
}

/* Returns whether to do the work. */
static inline bool begin(const struct Call* call) {
  ++calls;
  if (is_keyed(call) && !has_new_key(call)) {
    memcpy(call->output.data, last_answer, (size_t)call->output.count * width(call));
    return false;
  }
  if (call->habit == restores_input_next_call && calls % 2 == 1 && calls > 1) flip_an_input(call);
  switch (call->habit) {
    case first_calls_only: return calls <= 10;
    case every_other_call: return calls % 2 == 1;
    case nine_calls_in_ten: return calls % 10 != 0;
    case only_over_nan: return output_has_nan(call);
    case only_over_nan_or_new_inputs: return has_new_key(call) || output_has_nan(call);
    default: return true;
  }
}

static inline void end(const struct Call* call) {
  const struct Span output = call->output;
  if (is_keyed(call)) {
    const size_t bytes = (size_t)output.count * width(call);
    if (last_answer == NULL) last_answer = malloc(bytes);
    memcpy(last_answer, output.data, bytes);
  }
  if (call->habit == changes_input && calls == 1) flip_an_input(call);
  if (call->habit == restores_input_next_call && calls % 2 == 0) flip_an_input(call);
  if (call->habit == before_start) set_element(call, output.data, -2000, 0);
  if (call->habit == far_past_end) set_element(call, output.data, output.count + 8000, 0);
}

#endif
