// usage: google_chain STEPS [OPTION...]
// run_chain, as Google Benchmark times it.
#include <string>

#include <benchmark/benchmark.h>

#include "chain.hpp"

int main(int count, char** arguments) {
  benchmark::Initialize(&count, arguments);
  if (count != 2) return 2;
  benchmark::RegisterBenchmark("chain",
                               [steps = std::stoull(arguments[1])](benchmark::State& timing) {
                                 uint64_t state = 1;
                                 for ([[maybe_unused]] const auto iteration : timing)
                                   run_chain(steps, state);
                               });
  benchmark::RunSpecifiedBenchmarks();
}
