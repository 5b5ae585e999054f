// Numbers over time, in bounded memory: when it is full, neighbouring points merge.
#pragma once

#include <vector>

#include <assay/value.hpp>

#include "common/words.hpp"
#include "host/system/clock.hpp"

namespace assay::host {

class Trace {
 public:
  /// A point is the mean over a stretch of time, of `step` at first.
  Trace(Duration step, size_t most_points) : step_(step), most_points_(most_points) {}

  /// `at` counts from the trace's start.
  void add(Duration at, const std::string& name, double value, double weight = 1);

  /// The points that have that number.
  std::vector<double> column(const std::string& name) const;
  /// A result's `series`; null if it has fewer than two points.
  Value series() const;

 private:
  struct Cell {
    double sum = 0;
    double count = 0;
  };
  struct Column {
    std::string name;
    std::vector<Cell> cells;
  };

  Duration step_;
  size_t most_points_;
  std::vector<Column> columns_;
};

}  // namespace assay::host
