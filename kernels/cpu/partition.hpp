// Cutting a batch of matrix products into blocks for the caches and into parts for the threads.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace assay::cpu {

struct Range {
  size_t first = 0;
  size_t count = 0;

  size_t end() const { return first + count; }
  /// At most `most` of it, from `at` on.
  Range piece(size_t at, size_t most) const { return {at, std::min(most, end() - at)}; }
};

/// One of `parts` near-equal pieces of `total`. Each starts at a multiple of `grain`.
Range share_of(size_t total, size_t grain, size_t parts, size_t part);

/// A multiple of `grain`, of about `most` at most, that cuts `total` into near-equal blocks.
size_t even_block(size_t total, size_t most, size_t grain);

/// `batch` products of m×k by k×n.
struct Shape {
  size_t batch;
  size_t m;
  size_t n;
  size_t k;
};

/// The most rows, columns and depth of a block.
struct Blocking {
  size_t mc;
  size_t nc;
  size_t kc;
};

/// How many of `threads` have enough to do, with that many FLOP between them, to be worth starting.
uint32_t threads_worth(double flops, uint32_t threads);

/// Each product's output is cut into a grid of parts, and each thread takes a run of parts.
struct Grid {
  size_t rows = 1;
  size_t columns = 1;
  uint32_t threads = 1;
  size_t rows_in_tile = 1;
  size_t columns_in_tile = 1;
};

/// The grid whose busiest thread has the least to multiply and to pack.
Grid choose_grid(const Shape& shape, size_t rows_in_tile, size_t columns_in_tile, uint32_t threads);

/// Calls `body(product, rows, columns)` for each of a thread's parts.
template <class Body>
void for_each_part(const Shape& shape, const Grid& grid, uint32_t thread, const Body& body) {
  const size_t cells = grid.rows * grid.columns;
  const Range parts = share_of(shape.batch * cells, 1, grid.threads, thread);
  for (size_t part = parts.first; part < parts.end(); ++part) {
    if (cells == 1) {
      body(part, Range{0, shape.m}, Range{0, shape.n});
    } else {
      body(part / cells,
           share_of(shape.m, grid.rows_in_tile, grid.rows, part % cells / grid.columns),
           share_of(shape.n, grid.columns_in_tile, grid.columns, part % grid.columns));
    }
  }
}

/// The rows of the next strip, out of `rest`. Two strips of middle height beat a full one and a
/// thin one, whose few sums would wait for each other.
constexpr size_t strip_rows(size_t rest, size_t most) {
  return rest > most && rest <= most + most / 2 ? (rest + 1) / 2 : std::min(rest, most);
}

}  // namespace assay::cpu
