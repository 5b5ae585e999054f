/* What a right answer is. A reference gets every floating-point tensor as doubles. */
#include <math.h>
#include <stdint.h>

void softmax(const double* x, double* y, int64_t rows, int64_t columns) {
  for (int64_t row = 0; row < rows; ++row, x += columns, y += columns) {
    double largest = -INFINITY;
    for (int64_t i = 0; i < columns; ++i) largest = fmax(largest, x[i]);
    double total = 0;
    for (int64_t i = 0; i < columns; ++i) total += y[i] = exp(x[i] - largest);
    for (int64_t i = 0; i < columns; ++i) y[i] /= total;
  }
}
