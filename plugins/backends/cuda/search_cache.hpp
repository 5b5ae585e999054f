// Keeping what a search through a vendor's algorithms found. The host asks for a solution's knobs
// before each candidate, and a search may take seconds.
#pragma once

#include <functional>
#include <string>

#include <assay/job.hpp>

#include "common/words.hpp"

namespace assay::cuda {

/// The names that `search` returns, from the disk if it has run for this library, device, problem
/// and limit before.
Words cached_search(const std::string& library, const Job& job,
                    const std::function<Words()>& search);

}  // namespace assay::cuda
