#pragma once

#include "host/results/result.hpp"

namespace assay::host {

/// Each benchmark is a case, and each of its repetitions a round, by its real time. Throws for text
/// that is not such a file.
RunResults read_google_benchmark(std::string_view text, const std::string& name);

}  // namespace assay::host
