// A gemm or a conv2d as CUTLASS sees it, and which of them it cannot run.
#pragma once

#include <string>

#include <assay/job.hpp>

#include "device/plan.hpp"
#include "params/gemm.hpp"

namespace assay::cutlass_plugin {

void refuse_if(bool refused, const std::string& why);

/// What the choice of a kernel depends on. A convolution's rows are its pixels.
struct Problem {
  bool is_convolution = false;
  int capability = 0;  ///< The device's: 90 for 9.0.
  assay_dtype in = 0;  ///< As they are stored, so f32 for tf32.
  assay_dtype out = 0;
  uint64_t rows = 0;
  uint64_t columns = 0;
  uint64_t batch = 1;
  bool trans_a = false;
  bool trans_b = false;
  bool has_c = false;
  /// The widest access, up to 16 bytes, of which every row is a whole number.
  uint64_t in_alignment_bytes = 16;
  uint64_t out_alignment_bytes = 16;

  explicit Problem(const Job& job);

 private:
  void read_product(const GemmParams& gemm);
  void read_convolution(const Job& job);
};

/// The host's part of the plan, for a job whose tensors are allocated.
Plan plan_for(const Job& job, const Problem& problem);

}  // namespace assay::cutlass_plugin
