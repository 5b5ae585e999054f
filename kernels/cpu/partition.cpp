#include "kernels/cpu/partition.hpp"

#include <limits>

#include <assay/tensor.hpp>

namespace assay::cpu {

Range share_of(size_t total, size_t grain, size_t parts, size_t part) {
  if (parts == 1) return {0, total};
  const size_t grains = ceil_div(total, grain);
  const auto start = [&](size_t index) { return std::min(grains * index / parts * grain, total); };
  return {start(part), start(part + 1) - start(part)};
}

size_t even_block(size_t total, size_t most, size_t grain) {
  return round_up(ceil_div(total, ceil_div(total, most)), grain);
}

uint32_t threads_worth(double flops, uint32_t threads) {
  constexpr double least_flops = 1 << 17;  // A microsecond or two.
  return static_cast<uint32_t>(std::clamp<double>(flops / least_flops, 1, threads));
}

Grid choose_grid(const Shape& shape, size_t rows_in_tile, size_t columns_in_tile,
                 uint32_t threads) {
  constexpr size_t fetch_cost = 8;  // Of an element of a or b, in multiplications.
  const auto cost = [&](size_t rows, size_t columns) {
    return static_cast<double>(rows * columns + fetch_cost * (rows + columns));
  };
  const double flops =
      2 * cost(shape.m, shape.n) * static_cast<double>(shape.batch) * static_cast<double>(shape.k);
  threads = threads_worth(flops, threads);

  const size_t down = ceil_div(shape.m, rows_in_tile);
  const size_t across = ceil_div(shape.n, columns_in_tile);
  Grid best;
  double least = std::numeric_limits<double>::infinity();
  for (size_t rows = 1; rows <= std::min<size_t>(threads, down); ++rows) {
    for (size_t columns = 1; columns <= std::min(threads / rows, across); ++columns) {
      const size_t parts = shape.batch * rows * columns;
      const double busiest = static_cast<double>(ceil_div(parts, threads)) *
                             cost(std::min(ceil_div(down, rows) * rows_in_tile, shape.m),
                                  ceil_div(across, columns) * columns_in_tile);
      if (busiest >= least) continue;
      least = busiest;
      best = {rows, columns, static_cast<uint32_t>(std::min<size_t>(parts, threads)), rows_in_tile,
              columns_in_tile};
    }
  }
  return best;
}

}  // namespace assay::cpu
