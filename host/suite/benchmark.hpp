// One entry of `benchmarks`: what to measure.
#pragma once

#include "host/suite/reading.hpp"
#include "host/suite/suite.hpp"

namespace assay::host {

/// Its keys besides the settings.
const Words& benchmark_keys();

/// All but its settings. What its ranges make is added to `least_cases`, so that a suite is refused
/// before they fill the memory.
Benchmark read_benchmark(const Reader& reader, const Node& entry, uint64_t& least_cases);

/// As an entry that reads back the same.
Value spell_benchmark(const Benchmark& benchmark);

/// One map of parameters and their values.
Grid read_params(const Reader& reader, const Node::Member& member);

}  // namespace assay::host
