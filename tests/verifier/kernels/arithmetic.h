/* Sums and exponentials in each habit's way. With -DIN_DOUBLE they work in f64. */
#ifndef ARITHMETIC_H
#define ARITHMETIC_H

#include <stdint.h>
#include <tgmath.h>

#include "habits.h"

#ifdef IN_DOUBLE
typedef double real;
#else
typedef float real;
#endif

/* To nearest, with this many binary digits. */
static inline real with_digits(real value, int digits) {
  int exponent = 0;
  const real fraction = frexp(value, &exponent);
  return ldexp(nearbyint(ldexp(fraction, digits)), exponent - digits);
}

static inline real as_operand(enum Habit habit, real value) {
  if (habit == in_tf32) return with_digits(value, 11);
  if (habit == in_bf16) return with_digits(value, 8);
  return habit == in_f32 ? (float)value : value;
}

static inline real plain_dot(const real* x, const real* y, int64_t count) {
  real sum = 0;
  for (int64_t i = 0; i < count; ++i) sum += x[i] * y[i];
  return sum;
}

static inline real pairwise_dot(const real* x, const real* y, int64_t count) {
  if (count <= 2) return plain_dot(x, y, count);
  const int64_t half = count / 2;
  return pairwise_dot(x, y, half) + pairwise_dot(x + half, y + half, count - half);
}

static inline real kahan_dot(const real* x, const real* y, int64_t count) {
  real sum = 0;
  real lost = 0;
  for (int64_t i = 0; i < count; ++i) {
    const real term = x[i] * y[i] - lost;
    const real next = sum + term;
    lost = next - sum - term;
    sum = next;
  }
  return sum;
}

static inline real blocked_dot(const real* x, const real* y, int64_t count) {
  real lanes[16] = {0};
  for (int64_t i = 0; i < count; ++i) lanes[i % 16] += x[i] * y[i];
  for (int lane = 1; lane < 16; ++lane) lanes[0] += lanes[lane];
  return lanes[0];
}

static inline real dot(enum Habit habit, const real* x, const real* y, int64_t count) {
  const int64_t part = count / 7 + 1;
  const int64_t dropped = count / 3;
  real sum = 0;
  switch (habit) {
    case pairwise: return pairwise_dot(x, y, count);
    case kahan: return kahan_dot(x, y, count);
    case blocked: return blocked_dot(x, y, count);
    case reversed:
      for (int64_t i = count; i-- > 0;) sum += x[i] * y[i];
      return sum;
    case fused:
      for (int64_t i = 0; i < count; ++i) sum = fma(x[i], y[i], sum);
      return sum;
    case split_k:
      for (int64_t i = 0; i < count; i += part) {
        sum += plain_dot(x + i, y + i, part < count - i ? part : count - i);
      }
      return sum;
    case drops_a_term:
      return plain_dot(x, y, dropped) +
             plain_dot(x + dropped + 1, y + dropped + 1, count - dropped - 1);
    case sums_in_16_bits:
      for (int64_t i = 0; i < count; ++i) sum = with_digits(sum + x[i] * y[i], 11);
      return sum;
    default: return plain_dot(x, y, count);
  }
}

/* 2^k e^r with |r| at most ln 2 / 2, by Taylor's series: within 2 ulp of an f32 at degree 7. */
static inline real exponential(enum Habit habit, real x) {
  if (habit != polynomial_exp && habit != rough_exp) return exp(x);
  if (x < -87) return 0;
  const real k = nearbyint(x * 1.442695F);
  const real r = fma(k, (real)-1.4286068e-6F, fma(k, (real)-0.69314575F, x));
  real sum = 1;
  for (int degree = habit == rough_exp ? 3 : 7; degree > 0; --degree) {
    sum = 1 + sum * r / (real)degree;
  }
  return ldexp(sum, (int)k);
}

static inline real gelu(enum Habit habit, real x) {
  const real z = (real)0.7978845608028654 * (x + (real)0.044715 * x * x * x);
  if (habit == serial || habit == onto_addend) return x * (1 + tanh(z)) / 2;
  return x / (1 + exponential(habit, fmin(-2 * z, (real)80)));
}

#endif
