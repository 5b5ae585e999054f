#include "whole_products.hpp"

#include <algorithm>

namespace assay {

Integers whole_factors(uint64_t depth, assay_dtype out_dtype, int sign) {
  // Room is left for scaling the sum, which may round it, and for adding to it.
  const double room = std::min(precision_of(out_dtype).exact_up_to() / 2, 0x1p19);
  const auto terms = static_cast<double>(depth);
  const auto density_for = [&](double most) { return std::sqrt(std::min(most / terms, 1.0)); };
  if (sign == 0) {
    const double most_terms = room * room / 64;  // A random walk, given 8 deviations.
    if (terms * 64 <= most_terms) return {.largest = 4};
    return {.density = density_for(most_terms)};
  }
  // Terms of one sign pile up, and so do their roundings if each is scaled before it is added,
  // which only a short sum keeps small.
  const auto up_to = [&](uint32_t largest) {
    const double mean = (largest + 1) / 2.0;
    return Integers{largest, sign, density_for(std::min(room / 2 / (mean * mean), 1024.0))};
  };
  // With no signs to tell one row from another, zeros or magnitudes must.
  if (up_to(1).density <= 0.5) return up_to(1);
  return terms <= 256 && up_to(4).density == 1 ? up_to(4) : up_to(2);
}

}  // namespace assay
