// gemm through cuBLASLt.
#include <fmt/core.h>

#include <assay/solution.hpp>

#include "algorithms.hpp"
#include "common/tile.hpp"
#include "cuda/search_cache.hpp"
#include "grouped.hpp"
#include "scales.hpp"

namespace assay::cublas {
namespace {

std::string version() {
  const size_t number = lt().cublasLtGetVersion();
  return fmt::format("cuBLAS {}.{}.{}", number / 10000, number / 100 % 100, number % 100);
}

class Gemm : public Operation {
 public:
  static Value accept(const Job& job) {
    const QuantisedGemmParams gemm = expressible(job.params());
    const Owned<cublasLtHandle_t> handle = start();
    const Product product(handle.get(), gemm, Addresses::aligned());
    const auto search = [&] { return Algorithms(job, product).names(); };
    const Words names =
        job.is_exhaustive() ? cuda::cached_search(version(), job, search) : search();
    return Value::Map{{"algorithm", Value::list_of(names)}};
  }

  Gemm(const Job& job, const Value& knobs)
      : job_(job),
        gemm_(expressible(job.params())),
        scales_(arranged_scales()),
        product_(handle_.get(), gemm_, addresses()),
        stream_(static_cast<cudaStream_t>(job.native_handle("queue"))) {
    chosen_ = Algorithms(job, product_).named(knobs["algorithm"].text());
    if (chosen_.workspaceSize > 0) workspace_ = job.native(job.workspace(chosen_.workspaceSize));
    describe_choice(gemm_);
    repacks = scales_ != nullptr;
  }

  void enqueue() override { product_.enqueue(chosen_, workspace_, stream_); }

  void repack() override {
    std::vector<std::byte> both;
    arrange(gemm_.a_scales, download(job_, "a_scales"), 0, 0, gemm_.m, both);
    arrange(gemm_.b_scales, download(job_, "b_scales"), 0, 0, gemm_.n, both);
    upload(job_, both, scales_);
  }

 private:
  /// Only block scales have a layout of the library's own.
  assay_buffer* arranged_scales() const {
    if (gemm_.b_scales.by != Scaling::block) return nullptr;
    return job_.workspace(arranged_bytes(gemm_.a_scales, gemm_.m) +
                          arranged_bytes(gemm_.b_scales, gemm_.n));
  }

  Addresses addresses() const {
    Addresses at{job_.address("a"),        job_.address("b"),       job_.address("c"),
                 job_.address("d"),        job_.address("bias"),    job_.address("factor"),
                 job_.address("a_scales"), job_.address("b_scales")};
    if (scales_ == nullptr) return at;
    at.a_scales = job_.native(scales_);
    at.b_scales = static_cast<const char*>(at.a_scales) + arranged_bytes(gemm_.a_scales, gemm_.m);
    return at;
  }

  void describe_choice(const GemmParams& gemm) {
    const Settings settings = settings_of(chosen_.algo);
    details.set("library_index", settings.id);
    if (const auto size = tile_size(settings.tile)) {
      // The library's rows are our columns.
      details.set("tile", Tile{.extent = {gemm.m, gemm.n},
                               .size = {size->columns, size->rows},
                               .batch = gemm.batch,
                               .split_k = std::max(settings.split_k, 1U)}
                              .described());
    }
  }

  const Job& job_;
  QuantisedGemmParams gemm_;
  Owned<cublasLtHandle_t> handle_ = start();
  assay_buffer* scales_;
  Product product_;
  cudaStream_t stream_;
  cublasLtMatmulHeuristicResult_t chosen_{};
  void* workspace_ = nullptr;
};

}  // namespace
}  // namespace assay::cublas

ASSAY_PLUGIN(plugin) {
  assay::add_solution<assay::cublas::Gemm>(
      plugin, {.name = "cublas",
               .help = "NVIDIA's cuBLASLt, with TF32 only for dtype tf32",
               .workload = "gemm",
               .backend = "cuda",
               .library = assay::cublas::version});
  assay::add_solution<assay::cublas::GroupedGemm>(
      plugin, {.name = "cublas",
               .help = "One cuBLASLt product for each group, planned on the host",
               .workload = "grouped_gemm",
               .backend = "cuda",
               .library = assay::cublas::version});
}
