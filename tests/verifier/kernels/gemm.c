/* d = activation(alpha factor a b + beta c + bias), with factor along n. */
#include "call.h"

enum Activation { activation_none, activation_relu, activation_gelu };

static int64_t extent(int64_t rows, int64_t columns, int64_t stride) {
  return (rows - 1) * stride + columns;
}

/* With `onto_addend` the sum starts from beta c, as in the reference BLAS. */
static real combine(enum Habit habit, const real* x, const real* y, int64_t k, real scale,
                    real addend) {
  if (habit != onto_addend) return scale * dot(habit, x, y, k) + addend;
  for (int64_t i = 0; i < k; ++i) addend += scale * y[i] * x[i];
  return addend;
}

static real activate(enum Habit habit, enum Activation activation, real value) {
  if (activation == activation_none || habit == no_activation) return value;
  return activation == activation_relu ? fmax(value, (real)0) : gelu(serial, value);
}

void gemm(enum Habit habit, enum Storage storage, void* a, void* b, void* c, void* bias,
          const real* factor, void* d, int64_t batch, int64_t m, int64_t n, int64_t k, int64_t lda,
          int64_t ldb, int64_t ldc, int64_t ldd, int trans_b, double alpha, double beta,
          enum Activation activation) {
  const int64_t b_rows = trans_b ? n : k;
  const struct Call call = {habit,
                            storage,
                            {d, extent(batch * m, n, ldd)},
                            {{a, extent(batch * m, k, lda)},
                             {b, extent(batch * b_rows, trans_b ? k : n, ldb)},
                             {c, extent(batch * m, n, ldc)},
                             {bias, n}}};
  if (!begin(&call)) return;
  real** rows = malloc((size_t)(batch * m) * sizeof *rows);
  for (int64_t i = 0; i < batch * m; ++i) rows[i] = load_line(&call, a, i * lda, 1, k);
  for (int64_t line = 0; line < batch * n; ++line) {
    const int64_t j = line % n;
    const int64_t from = habit == swaps_indices && j + 2 >= n ? 2 * n - 3 - j : j;
    real* column = load_line(&call, b, line / n * b_rows * ldb + from * (trans_b ? ldb : 1),
                             trans_b ? 1 : ldb, k);
    const real scale = (real)alpha * (factor ? factor[j] : 1);
    const real shift = bias && habit != no_bias ? load(&call, bias, j) : 0;
    for (int64_t i = line / n * m; i < (line / n + 1) * m; ++i) {
      const real old = c && habit != no_beta ? (real)beta * load(&call, c, i * ldc + j) : 0;
      store(&call, i * ldd + j,
            activate(habit, activation, combine(habit, rows[i], column, k, scale, old + shift)));
    }
    free(column);
  }
  for (int64_t i = 0; i < batch * m; ++i) free(rows[i]);
  free(rows);
  if (habit == into_padding) set_element(&call, d, n, 0);
  end(&call);
}
