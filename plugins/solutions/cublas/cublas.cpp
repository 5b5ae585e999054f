// gemm through cuBLASLt.
#include <cstring>

#include <fmt/core.h>

#include <assay/solution.hpp>

#include "algorithms.hpp"
#include "common/tile.hpp"
#include "cuda/search_cache.hpp"

namespace assay::cublas {
namespace {

std::string version() {
  const size_t number = lt().cublasLtGetVersion();
  return fmt::format("cuBLAS {}.{}.{}", number / 10000, number / 100 % 100, number % 100);
}

/// alpha or beta, in the type of the sums.
class Scale {
 public:
  Scale(double value, bool wide) {
    const auto narrow = static_cast<float>(value);
    if (wide) {
      std::memcpy(&bits_, &value, sizeof value);
    } else {
      std::memcpy(&bits_, &narrow, sizeof narrow);
    }
  }
  const void* get() const { return &bits_; }

 private:
  uint64_t bits_ = 0;
};

class Gemm : public Operation {
 public:
  static Value accept(const Job& job) {
    alignas(256) static const char aligned_as_a_tensor = 0;
    const Product product(job, &aligned_as_a_tensor);
    const auto search = [&] { return Algorithms(job, product).names(); };
    const Words names =
        job.is_exhaustive() ? cuda::cached_search(version(), job, search) : search();
    return Value::Map{{"algorithm", Value::list_of(names)}};
  }

  Gemm(const Job& job, const Value& knobs)
      : product_(job, job.address("bias")),
        alpha_(product_.gemm.alpha, product_.wide),
        beta_(product_.gemm.beta, product_.wide),
        a_(job.address("a")),
        b_(job.address("b")),
        c_(job.address(product_.gemm.has_c() ? "c" : "d")),
        factor_(job.address("factor")),
        d_(job.address("d")),
        stream_(static_cast<cudaStream_t>(job.native_handle("queue"))) {
    chosen_ = Algorithms(job, product_).named(knobs["algorithm"].text());
    if (chosen_.workspaceSize > 0) workspace_ = job.native(job.workspace(chosen_.workspaceSize));
    describe_choice(product_.gemm);
  }

  void enqueue() override {
    check(lt().cublasLtMatmul(product_.handle.get(), product_.operation.get(),
                              factor_ != nullptr ? factor_ : alpha_.get(), b_, product_.b.get(), a_,
                              product_.a.get(), beta_.get(), c_, product_.c.get(), d_,
                              product_.d.get(), &chosen_.algo, workspace_, chosen_.workspaceSize,
                              stream_),
          "multiplying");
  }

 private:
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

  Product product_;
  Scale alpha_, beta_;
  const void *a_, *b_, *c_, *factor_;
  void* d_;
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
}
