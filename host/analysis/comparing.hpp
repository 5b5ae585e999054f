#pragma once

#include <functional>

#include "host/results/comparison.hpp"
#include "host/results/result.hpp"

namespace assay::host {

/// Judges a case that has a time on both sides; `count` such cases are compared.
using PairJudge = std::function<Judgement(const Result& before, const Result& after, size_t count)>;

/// Matches the cases, and warns of what differs besides them. It leaves `method` and `notes` empty.
Comparison compare(const RunResults& before, const RunResults& after, const ComparisonRules& rules,
                   const PairJudge& judge);

/// For two runs that were made one after the other.
Comparison compare_separate(const RunResults& before, const RunResults& after,
                            const ComparisonRules& rules);

}  // namespace assay::host
