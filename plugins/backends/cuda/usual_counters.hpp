// The counters that `counters: true` asks for, in terms of CUPTI's metrics.
#pragma once

#include <string>
#include <vector>

#include "common/words.hpp"

namespace assay::cuda {

/// The metric `over`, divided by the sum of those `under` it, if any.
struct Formula {
  std::string over;
  Words under{};
  double scale = 1;
  bool per_ns = false;
};

struct UsualCounter {
  const char* name;
  const char* unit;
  const char* help;
  Formula formula;
};

std::vector<UsualCounter> usual_counters();

/// Any name but a usual one is a metric's own. There is a formula for each way in which chips spell
/// the metrics.
std::vector<Formula> formulas_for(const std::string& name);

}  // namespace assay::cuda
