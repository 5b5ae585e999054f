// grouped_gemm as one cuBLASLt product for each group that has rows, in turn on one stream.
#pragma once

#include <list>

#include <assay/solution.hpp>

#include "algorithms.hpp"

namespace assay::cublas {

/// The library needs the groups' sizes on the host, so `repack` reads the offsets and plans.
class GroupedGemm : public Operation {
 public:
  static Value accept(const Job& job);
  GroupedGemm(const Job& job, const Value& knobs);

  void enqueue() override;
  void repack() override;

 private:
  const Job& job_;
  QuantisedGemmParams gemm_;
  Owned<cublasLtHandle_t> handle_ = start();
  cudaStream_t stream_;
  assay_buffer* scales_ = nullptr;
  uint64_t workspace_bytes_ = 0;
  void* workspace_ = nullptr;
  std::vector<std::byte> planned_offsets_;
  std::list<std::pair<Product, Algorithm>> products_;
};

}  // namespace assay::cublas
