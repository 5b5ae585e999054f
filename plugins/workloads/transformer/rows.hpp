// Filling and checking tensors whose rows do not depend on each other.
#pragma once

#include <functional>
#include <span>

#include <assay/tally.hpp>

namespace assay::transformer {

/// The part of a run of elements that lies in one row.
struct RowRun {
  assay_elements elements;
  assay_dtype dtype;
  uint64_t row;
  uint64_t columns;

  /// A random number from 0 to 1 that belongs to the whole row.
  double draw(uint64_t seed) const;
  /// Sets an element, if the run holds it.
  void plant_at(uint64_t column, double value) const;
  /// Sets the first element, the last and 14 others to between `least` and `least + width`. Once
  /// these few make up a sum, losing one of them shows even in 16 bits.
  void plant_spikes(uint64_t seed, double least, double width) const;
};

void fill_rows(const assay_elements& into, const Tensor& tensor,
               const std::function<void(const RowRun&)>& fill);

/// The patterns after the first give rows of each of a workload's hard kinds in turn, so one
/// pattern is enough unless the rows are few.
struct RowKinds {
  uint64_t count;
  uint64_t rows;

  uint64_t patterns() const { return 1 + ceil_div(count, rows); }
  /// From 1, or 0 in the timed pattern.
  uint64_t of(uint64_t pattern, uint64_t row) const {
    return pattern == 0 ? 0 : 1 + ((pattern - 1) * rows + row) % count;
  }
};

/// Gets a row's index and its elements of the first input, and sets what is expected of its output.
using RowReference = std::function<void(uint64_t, std::span<const double>, std::span<Expected>)>;

/// Checks every element of the tensor `output`, in rows of `columns`.
Checked check_rows(const Evidence& evidence, size_t output, uint64_t columns,
                   const RowReference& reference);

/// The share by which a sum of positive terms may be off, in any order of adding. Its roundings
/// grow as the root of its length, and a term below the sum's last place may be lost whole.
double positive_sum_tolerance(std::span<const Expected> terms, double sum, double roundoff);

/// What a 16-bit kernel loses by holding one intermediate value in its own type, as frameworks do
/// between two steps. Nothing for a wider type.
Precision intermediate_rounding(assay_dtype dtype);

/// The `shape` of a workload with rows and columns.
Value row_shape(uint64_t elements);

}  // namespace assay::transformer
