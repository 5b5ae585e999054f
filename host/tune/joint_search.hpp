// The search for one setting that serves several problems: `--across problems`.
#pragma once

#include <list>

#include "host/tune/problem_search.hpp"

namespace assay::host {

/// Spends what is left of the problems' budgets on candidates that it screens on all of them, and
/// makes the few with the least geometric mean of their costs finalists of every problem.
void search_jointly(std::list<ProblemSearch>& problems, const TuneOptions& options);

}  // namespace assay::host
