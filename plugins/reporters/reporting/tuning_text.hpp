// What a search found, as lines of text. The values are parts of a run's `tuning`.
#pragma once

#include "run.hpp"

namespace assay::reporting {

/// For one of its `problems`: where the search started, and each solution's knobs by their effect.
Words search_lines(const Value& problem, bool unicode);

/// Each of its `common` settings, and what it costs each problem.
Words common_setting_lines(const Run& run, bool unicode);

}  // namespace assay::reporting
