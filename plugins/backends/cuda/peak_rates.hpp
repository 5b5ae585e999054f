// A card's peak rates, from its highest clocks and NVIDIA's rates for each multiprocessor.
#pragma once

#include <string_view>

#include <assay/value.hpp>

namespace assay::cuda {

struct Card {
  std::string_view name;
  int capability;  ///< 90 is 9.0.
  int multiprocessors;
  int clock_khz;
  int memory_clock_khz;
  int bus_bits;
  int f32_over_f64;
  bool integrated;
};

/// Adds `peak_gbps` and the `peak_gflops_` of each type, where they are known.
void add_peak_rates(const Card& card, Value& facts);

}  // namespace assay::cuda
