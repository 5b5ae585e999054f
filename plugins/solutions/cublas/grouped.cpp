#include "grouped.hpp"

#include <algorithm>
#include <cstring>

#include "params/grouped_gemm.hpp"
#include "scales.hpp"

namespace assay::cublas {

Value GroupedGemm::accept(const Job& job) {
  const QuantisedGemmParams gemm = expressible(as_plain_gemm(job.params()));
  if (mode_of(gemm.b_scales) == CUBLASLT_MATMUL_MATRIX_SCALE_VEC128_32F)
    throw Unsupported(
        "cuBLAS takes blocks of 128 only with rows in fours, which a group need not have");
  const Owned<cublasLtHandle_t> handle = start();
  const Product whole(handle.get(), gemm, Addresses::aligned());
  Algorithms(job, whole).first_within(job.max_workspace_bytes());
  return {};
}

GroupedGemm::GroupedGemm(const Job& job, const Value& /*knobs*/)
    : job_(job),
      gemm_(expressible(as_plain_gemm(job.params()))),
      stream_(static_cast<cudaStream_t>(job.native_handle("queue"))) {
  repacks = true;
  flags = ASSAY_OPERATION_NOT_REPLAYABLE;  // A recording would keep the old groups.
  const uint64_t each_group =
      arranged_bytes(gemm_.a_scales, 1) + arranged_bytes(gemm_.b_scales, gemm_.n);
  const uint64_t scale_bytes =
      arranged_bytes(gemm_.a_scales, gemm_.m) + job.params()["groups"].count() * each_group;
  if (scale_bytes > 0) scales_ = job.workspace(scale_bytes);
  workspace_bytes_ = std::min<uint64_t>(job.max_workspace_bytes() - scale_bytes, 32 << 20);
  if (workspace_bytes_ > 0) workspace_ = job.native(job.workspace(workspace_bytes_));
}

void GroupedGemm::enqueue() {
  for (const auto& [product, algorithm] : products_)
    product.enqueue(algorithm, workspace_, stream_);
}

void GroupedGemm::repack() {
  std::vector<std::byte> given = download(job_, "offsets");
  std::vector<uint32_t> offsets(given.size() / sizeof(uint32_t));
  std::memcpy(offsets.data(), given.data(), given.size());
  const bool is_planned = given == planned_offsets_;
  if (!is_planned) products_.clear();
  planned_offsets_.clear();

  const std::vector<std::byte> a_scales = download(job_, "a_scales");
  const std::vector<std::byte> b_scales = download(job_, "b_scales");
  const char* const scales =
      scales_ != nullptr ? static_cast<char*>(job_.native(scales_)) : nullptr;
  const auto slice = [&](const char* name, uint64_t index) {
    const Tensor& tensor = job_.tensor(name);
    return job_.address<char>(name) + index * tensor.strides[0] * dtype_bytes(tensor.dtype);
  };
  std::vector<std::byte> arranged;
  for (uint64_t group = 0; group + 1 < offsets.size(); ++group) {
    const uint64_t first = offsets[group];
    QuantisedGemmParams gemm = gemm_;
    gemm.m = offsets[group + 1] - first;
    if (gemm.m == 0) continue;
    Addresses at{slice("a", first), slice("b", group),        nullptr, slice("d", first), nullptr,
                 nullptr,           scales + arranged.size(), nullptr};
    arrange(gemm.a_scales, a_scales, 0, first, gemm.m, arranged);
    at.b_scales = scales + arranged.size();
    arrange(gemm.b_scales, b_scales, group, 0, gemm.n, arranged);
    if (is_planned) continue;
    Product product(handle_.get(), gemm, at);
    const Algorithm algorithm = Algorithms(job_, product).first_within(workspace_bytes_);
    products_.emplace_back(std::move(product), algorithm);
  }
  upload(job_, arranged, scales_);
  planned_offsets_ = std::move(given);
}

}  // namespace assay::cublas
