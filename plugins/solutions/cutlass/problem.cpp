#include "problem.hpp"

#include <numeric>

#include <fmt/core.h>

#include "params/conv2d.hpp"

namespace assay::cutlass_plugin {

void refuse_if(bool refused, const std::string& why) {
  if (refused) throw Unsupported("cutlass " + why);
}

Problem::Problem(const Job& job)
    : is_convolution(job.find("f") != nullptr),
      capability(std::stoi(job.facts()["architecture"].text().substr(3))),
      in(job.tensors().front().dtype),
      out(job.tensors().back().dtype) {
  const Value& params = job.params();
  refuse_if(dtype_bytes(in) != 2 && !InputType(params).is_tf32,
            "runs on the tensor cores: make dtype bf16, f16 or tf32");
  refuse_if(capability < 80, "needs a card of compute capability 8.0 or later");
  for (const auto& [name, value] : params.map()) {
    if (name == "alpha" || name == "beta" || !value.is_integer()) continue;
    refuse_if(value.count() > 1 << 29, fmt::format("takes {} up to 2^29", name));
  }
  for (const Tensor& tensor : job.tensors()) {
    const bool is_factor = &tensor - job.tensors().data() < 2;
    uint64_t& alignment = is_factor ? in_alignment_bytes : out_alignment_bytes;
    const uint64_t stride = tensor.rank > 1 ? tensor.strides[tensor.rank - 2] : 0;
    const uint64_t elements = std::gcd(tensor.sizes[tensor.rank - 1], stride);
    alignment = std::gcd(alignment, elements * dtype_bytes(tensor.dtype));
  }
  is_convolution ? read_convolution(job) : read_product(GemmParams(params));
  refuse_if(in_alignment_bytes < 4,
            "needs 16-bit inputs whose rows have an even length and stride");
}

void Problem::read_product(const GemmParams& gemm) {
  refuse_if(gemm.acc_dtype != ASSAY_F32, "sums in f32 only");
  refuse_if(out != in && out != ASSAY_F32, "stores a product in its inputs' type or in f32");
  refuse_if(gemm.has_fused_epilogue(), "takes no bias, activation or factors");
  rows = gemm.m;
  columns = gemm.n;
  batch = gemm.batch;
  trans_a = gemm.trans_a;
  trans_b = gemm.trans_b;
  has_c = gemm.has_c();
}

void Problem::read_convolution(const Job& job) {
  const Conv2dParams conv(job.params());
  refuse_if(conv.groups != 1, "takes no groups");
  refuse_if(conv.r > 32 || conv.s > 32, "takes filters up to 32 by 32");
  for (const Tensor& tensor : job.tensors()) {
    refuse_if(dense_bytes(tensor) > INT32_MAX, "convolves tensors of less than 2 GiB");
  }
  columns = conv.k;
  rows = conv.pixels();
}

Plan plan_for(const Job& job, const Problem& problem) {
  const auto number = [](uint64_t size) { return static_cast<int>(size); };
  const auto matrix = [&](const char* name) {
    const Tensor& tensor = job.tensor(name);
    const auto stride = static_cast<long long>(tensor.strides[tensor.rank - 2]);
    return Matrix{job.address(name), stride,
                  stride * static_cast<long long>(tensor.sizes[tensor.rank - 2])};
  };
  Plan plan{};
  plan.compute_units = static_cast<int>(job.facts()["compute_units"].count());
  if (!problem.is_convolution) {
    const GemmParams gemm(job.params());
    plan.product = {.m = number(gemm.m),
                    .n = number(gemm.n),
                    .k = number(gemm.k),
                    .batch = number(gemm.batch),
                    .alpha = static_cast<float>(gemm.alpha),
                    .beta = static_cast<float>(gemm.beta),
                    .a = matrix("a"),
                    .b = matrix("b"),
                    .c = matrix(problem.has_c ? "c" : "d"),
                    .d = matrix("d")};
    return plan;
  }
  const Conv2dParams conv(job.params());
  plan.convolution = {.batch = number(conv.batch),
                      .h = number(conv.h),
                      .w = number(conv.w),
                      .c = number(conv.c),
                      .k = number(conv.k),
                      .r = number(conv.r),
                      .s = number(conv.s),
                      .p = number(conv.p),
                      .q = number(conv.q),
                      .pad = number(conv.pad),
                      .stride = number(conv.stride),
                      .dilation = number(conv.dilation),
                      .x = job.address("x"),
                      .f = job.address("f"),
                      .y = job.address("y")};
  return plan;
}

}  // namespace assay::cutlass_plugin
