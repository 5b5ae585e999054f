#pragma once

#include <string_view>

#include "host/suite/node.hpp"

namespace assay::host {

/// yaml-cpp may hold all of a file's tokens before it gives the first event, so this alone bounds
/// what refusing a file costs. tests/benchmarks/refusals measures that.
inline constexpr uint64_t max_suite_bytes = 1 << 20;

/// One YAML document. Throws InputError where reading cannot go on; other faults go to
/// `diagnostics`.
NodePtr parse_yaml(std::string_view bytes, const Position& file, Diagnostics& diagnostics);

/// The value of a flag: a single value as it stands, or YAML if it opens a list or a map. Every
/// position in it is the flag's.
NodePtr parse_flag_value(const std::string& text, const Position& flag, Diagnostics& diagnostics);

}  // namespace assay::host
