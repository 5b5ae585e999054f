/* A tile of ROWS x VECTORS vectors of d stays in registers while DEPTH terms are added to it. The
 * tiles go over a block of b, DEPTH x WIDTH, that stays in the cache. The sizes must divide. */
#include <stdint.h>

#ifndef ROWS
#define ROWS 4
#define VECTORS 2
#define DEPTH 96
#define WIDTH 96
#endif

typedef float lanes __attribute__((vector_size(32), aligned(4), may_alias));

static void tile(const float* a, const float* b, float* d, int64_t n, int64_t k, int is_first) {
  lanes sums[ROWS][VECTORS] = {0};
  for (int64_t p = 0; p < DEPTH; ++p) {
    const lanes* row_of_b = (const lanes*)&b[p * n];
    for (int r = 0; r < ROWS; ++r) {
      for (int v = 0; v < VECTORS; ++v) sums[r][v] += a[r * k + p] * row_of_b[v];
    }
  }
  for (int r = 0; r < ROWS; ++r) {
    lanes* row_of_d = (lanes*)&d[r * n];
    for (int v = 0; v < VECTORS; ++v) {
      if (!is_first) sums[r][v] += row_of_d[v];
      row_of_d[v] = sums[r][v];
    }
  }
}

void gemm(const float* a, const float* b, float* d, int64_t m, int64_t n, int64_t k) {
  for (int64_t block = 0; block < n; block += WIDTH) {
    for (int64_t p = 0; p < k; p += DEPTH) {
      for (int64_t i = 0; i < m; i += ROWS) {
        for (int64_t j = block; j < block + WIDTH; j += (int64_t)8 * VECTORS) {
          tile(&a[i * k + p], &b[p * n + j], &d[i * n + j], n, k, p == 0);
        }
      }
    }
  }
}
