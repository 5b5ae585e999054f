// `assay history`.
#pragma once

#include <vector>

#include "host/history/trend.hpp"
#include "host/pipeline/context.hpp"

namespace assay::host {

struct HistoryArguments {
  Words paths;
  std::vector<LocatedText> formats;
  double threshold = 0.03;
  std::vector<Trend> fail_on{Trend::slower, Trend::broken};
  bool any_machine = false;
};

/// Returns the exit status.
int report_history(Context& context, const HistoryArguments& arguments);

}  // namespace assay::host
