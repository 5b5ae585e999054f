#pragma once

#include "host/results/journal.hpp"
#include "host/results/result.hpp"

namespace assay::host {

/// A case's rounds as one result, with its time and its rates. One round that ends badly takes the
/// time from all of them.
Result summarise(RecordedCase recorded);

/// That statistic of each round's samples, or the rounds' medians if the samples were not kept.
std::vector<double> round_scores(const Result& result, RankBy by);

}  // namespace assay::host
