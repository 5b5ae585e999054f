/* vector_add, bandwidth, elementwise, reduction, and a softmax for a suite's own workload. */
#include "call.h"

enum Op { op_copy, op_scale, op_add, op_triad, op_relu, op_gelu, op_silu, op_exp };

static real apply(enum Habit habit, enum Op op, real a, real b) {
  switch (op) {
    case op_copy: return a;
    case op_scale: return habit == reversed ? a + a + a : 3 * a;
    case op_add: return a + b;
    case op_triad: return habit == fused ? fma((real)3, b, a) : a + 3 * b;
    case op_relu: return a > 0 ? a : 0;
    case op_gelu: return gelu(habit, a);
    case op_silu: return a / (1 + exponential(habit, -a));
    default: return exponential(habit, a);
  }
}

void map(enum Habit habit, enum Storage storage, void* a, void* b, void* c, int64_t n, enum Op op) {
  const struct Call call = {habit, storage, {c, n}, {{a, n}, {b, n}}};
  if (!begin(&call)) return;
  for (int64_t i = 0; i < n; ++i) {
    const int64_t from = habit == swaps_indices && i + 2 >= n ? 2 * n - 3 - i : i;
    store(&call, i, apply(habit, op, load(&call, a, from), b ? load(&call, b, from) : 0));
  }
  end(&call);
}

/* Of a, or with b of their products. */
void sum(enum Habit habit, enum Storage storage, void* a, void* b, void* c, int64_t n) {
  const struct Call call = {habit, storage, {c, 1}, {{a, n}, {b, n}}};
  if (!begin(&call)) return;
  real* x = load_line(&call, a, 0, 1, n);
  real* y = load_line(&call, b ? b : a, 0, 1, n);
  for (int64_t i = 0; b == NULL && i < n; ++i) y[i] = 1;
  store(&call, 0, dot(habit, x, y, n));
  free(x);
  free(y);
  end(&call);
}

void largest(enum Habit habit, enum Storage storage, void* x, void* y, int64_t n) {
  const struct Call call = {habit, storage, {y, 1}, {{x, n}}};
  if (!begin(&call)) return;
  real most = habit == maximum_from_zero ? 0 : load(&call, x, 0);
  for (int64_t i = 0; i < n - (habit == drops_a_term); ++i) {
    most = fmax(most, load(&call, x, habit == reversed ? n - 1 - i : i));
  }
  store(&call, 0, most);
  end(&call);
}

void softmax(enum Habit habit, enum Storage storage, void* x, void* y, int64_t rows,
             int64_t columns) {
  const struct Call call = {habit, storage, {y, rows * columns}, {{x, rows * columns}}};
  if (!begin(&call)) return;
  real* ones = malloc((size_t)columns * sizeof *ones);
  for (int64_t i = 0; i < columns; ++i) ones[i] = 1;
  for (int64_t row = 0; row < rows; ++row) {
    real* line = habit == swaps_indices ? load_line(&call, x, row, rows, columns)
                                        : load_line(&call, x, row * columns, 1, columns);
    real most = habit == no_maximum ? 0 : line[0];
    for (int64_t i = 0; habit != no_maximum && i < columns; ++i) most = fmax(most, line[i]);
    for (int64_t i = 0; i < columns; ++i) line[i] = exponential(habit, line[i] - most);
    const real total = dot(habit, line, ones, columns);
    for (int64_t i = 0; i < columns; ++i) store(&call, row * columns + i, line[i] / total);
    free(line);
  }
  free(ones);
  end(&call);
}
