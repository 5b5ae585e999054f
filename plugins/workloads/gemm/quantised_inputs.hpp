// The operands and scales of a quantised GEMM, in each of its patterns.
#pragma once

#include <optional>

#include "checking/narrow_inputs.hpp"
#include "inputs.hpp"

namespace assay::gemm {

class QuantisedInputs {
 public:
  explicit QuantisedInputs(const Gemm& gemm);

  /// Whether the tensor is one that it fills.
  bool makes(size_t tensor) const;
  void fill(Pattern pattern, uint64_t seed, const assay_elements& into) const;

 private:
  struct Tables {
    Tables(assay_dtype dtype, const Scales& scales);

    CodeTable reals;
    CodeTable codes;
    CodeTable extremes;
  };

  void fill_operand(Pattern pattern, uint64_t seed, const assay_elements& into) const;
  void fill_scales(Pattern pattern, uint64_t seed, const assay_elements& into) const;
  void keep_one_step_of_each_row(uint64_t seed, const assay_elements& into) const;

  const Gemm& gemm_;
  std::optional<Tables> a_, b_;  ///< For an operand that is narrow.
};

}  // namespace assay::gemm
