// A run's totals as text.
#pragma once

#include <string>
#include <vector>

#include "run.hpp"

namespace assay::reporting {

struct TotalText {
  struct Part {
    std::string name;
    std::string solution;
    std::string times;
    std::string time;
    std::string share;
    double fraction;  ///< The share as a number.
  };

  std::string title;        ///< Such as "decode on cpu:0".
  std::string outcome;      ///< The rate and the time with their intervals, or why there are none.
  std::vector<Part> parts;  ///< The largest first. None if there is no total.
};

/// Those of each of the run's `runs`.
std::vector<TotalText> totals_of(const Run& run, bool unicode);

}  // namespace assay::reporting
