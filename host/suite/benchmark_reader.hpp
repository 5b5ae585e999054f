// One entry of `benchmarks`: what to measure.
#pragma once

#include "host/suite/node_reader.hpp"
#include "host/suite/suite.hpp"

namespace assay::host {

/// Its keys besides the settings.
const Words& benchmark_keys();

/// All but its settings. What its ranges make is added to `min_cases`, so that a suite is refused
/// before they fill the memory.
Benchmark read_benchmark(const Reader& reader, const Node& entry, uint64_t& min_cases);

/// As an entry that reads back the same.
Value benchmark_to_value(const Benchmark& benchmark);

/// One map of parameters and their values.
Grid read_params(const Reader& reader, const Node::Member& member);

}  // namespace assay::host
