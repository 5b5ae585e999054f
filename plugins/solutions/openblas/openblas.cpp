// GEMM by OpenBLAS, on the device's CPUs.
#include <cstring>
#include <limits>

#include <cblas.h>
#include <fmt/format.h>

#include <assay/library.hpp>
#include <assay/solution.hpp>
#include <assay/threads.hpp>

#include "kernel_choice.hpp"
#include "params/gemm.hpp"

namespace assay {
namespace {

constexpr const char* install_hint = "install libopenblas0-pthread, or on RHEL openblas-threads";

/// Unless the environment says otherwise, OpenBLAS starts a spinning thread for each CPU as it
/// loads.
Library open_without_threads() {
  const openblas::ScopedVariable one_thread("OPENBLAS_NUM_THREADS", "1");
  const openblas::ScopedVariable its_own_choice(openblas::own_variable, nullptr);
  return {{"libopenblasp.so.0", "libopenblas.so.0"}, install_hint};
}

struct Blas {
  Library library = open_without_threads();
  ASSAY_IMPORT(library, cblas_sgemm);
  ASSAY_IMPORT(library, cblas_dgemm);
  ASSAY_IMPORT(library, cblas_sgemv);
  ASSAY_IMPORT(library, cblas_dgemv);
  ASSAY_IMPORT(library, openblas_get_config);
  ASSAY_IMPORT(library, openblas_get_parallel);
  ASSAY_IMPORT(library, openblas_get_num_threads);
  ASSAY_IMPORT(library, openblas_set_num_threads);
  // Only builds with threads have these.
  using Pin = int (*)(int thread, size_t bytes, cpu_set_t* cpus);
  Pin pin = library.find<Pin>("openblas_setaffinity");
  int (*end_threads)() = library.find<int (*)()>("blas_thread_shutdown_");
  int* pool_size = library.find<int*>("blas_num_threads");

  bool has_own_threads() const {
    return openblas_get_parallel() == OPENBLAS_THREAD && pin != nullptr && end_threads != nullptr;
  }
};

const Blas& blas() {
  static const Blas opened;
  return opened;
}

/// Its configuration starts with "OpenBLAS 0.3.21 ".
std::string name_and_version() {
  const std::string config = blas().openblas_get_config();
  return config.substr(0, config.find(' ', config.find(' ') + 1)) + " (" +
         openblas::choose_kernel(blas().library) + ")";
}

/// OpenBLAS's threads, one on the CPU of each of the device's. They end with it, as idle ones spin.
class BlasThreads {
 public:
  explicit BlasThreads(const Threads& threads) {
    const auto count = static_cast<int>(threads.count());
    if (count > 1 && !blas().has_own_threads()) {
      throw Unsupported(std::string("this OpenBLAS has no threads to pin; ") + install_hint);
    }
    blas().openblas_set_num_threads(count);
    if (const int most = blas().openblas_get_num_threads(); most != count) {
      end();
      throw Unsupported("this OpenBLAS runs at most " + std::to_string(most) + " threads");
    }
    for (uint32_t thread = 1; thread < threads.count(); ++thread) {
      Threads::Mask mask = threads.mask_of(thread);
      // OpenBLAS numbers the caller last.
      if (blas().pin(static_cast<int>(thread) - 1, sizeof mask, mask.data()) != 0) {
        warn("the system would not pin one of OpenBLAS's threads, so it may be slower than usual");
      }
    }
  }
  BlasThreads(const BlasThreads&) = delete;
  BlasThreads& operator=(const BlasThreads&) = delete;
  ~BlasThreads() { end(); }

 private:
  static void end() {
    blas().openblas_set_num_threads(1);
    if (!blas().has_own_threads()) return;
    blas().end_threads();
    // Otherwise it starts as many again, however few the next case asks for.
    if (blas().pool_size != nullptr) *blas().pool_size = 1;
  }
};

struct Operand {
  std::byte* data = nullptr;
  size_t batch_bytes = 0;

  Operand(const Job& job, const char* name) {
    const Tensor* tensor = job.find(name);
    if (tensor == nullptr) return;
    data = job.address<std::byte>(name);
    batch_bytes = tensor->rank == 3 ? tensor->strides[0] * dtype_bytes(tensor->dtype) : 0;
  }

  template <class Real>
  Real* of(uint64_t index) const {
    return reinterpret_cast<Real*>(data + index * batch_bytes);
  }
};

class Gemm : public Operation {
 public:
  static Value accept(const Job& job) {
    const GemmParams gemm(job.params());
    const auto refuse_if = [](bool refused, const std::string& why) {
      if (refused) throw Unsupported("BLAS" + why);
    };
    refuse_if(dtype_bytes(gemm.as_precise()) == 2, " has no GEMM in " + gemm.type_name());
    refuse_if(gemm.out_dtype != gemm.dtype, " needs out_dtype to be dtype");
    refuse_if(gemm.acc_dtype != gemm.dtype, " needs acc_dtype to be dtype");
    refuse_if(gemm.has_fused_epilogue(), "'s GEMM has no activation, bias or factor_dim");
    for (const auto& [name, size] : {std::pair{"m", gemm.m},
                                     {"n", gemm.n},
                                     {"k", gemm.k},
                                     {"lda", gemm.lda},
                                     {"ldb", gemm.ldb},
                                     {"ldd", gemm.ldd}}) {
      refuse_if(size > uint64_t{std::numeric_limits<blasint>::max()},
                std::string(" needs ") + name + " to be below 2^31");
    }
    return {};
  }

  Gemm(const Job& job, const Value& /*knobs*/)
      : threads_(Threads(job)),
        gemm_(job.params()),
        a_(job, "a"),
        b_(job, "b"),
        c_(job, "c"),
        d_(job, "d") {
    const std::string kernel = openblas::choose_kernel(blas().library);
    details.set("kernel", kernel);
    details.set("routine", gemm_.m == 1 ? "gemv" : "gemm");
    if (gemm_.has_c()) details.set("copies_c", true);
    if (openblas::chosen_kernel() != nullptr) {
      warn(fmt::format(
          "{} holds OpenBLAS to its {} kernel, which may not be its fastest here; unset it",
          openblas::choice_variable, kernel));
    }
  }

  void enqueue() override {
    gemm_.dtype == ASSAY_F64 ? multiply<double>(blas_.cblas_dgemm, blas_.cblas_dgemv)
                             : multiply<float>(blas_.cblas_sgemm, blas_.cblas_sgemv);
  }

 private:
  template <class Real, class MatrixProduct, class VectorProduct>
  void multiply(MatrixProduct gemm, VectorProduct gemv) const {
    const auto size = [](uint64_t count) { return static_cast<blasint>(count); };
    for (uint64_t index = 0; index < gemm_.batch; ++index) {
      Real* d = d_.of<Real>(index);
      // BLAS adds in place.
      for (size_t row = 0; gemm_.has_c() && row < gemm_.m; ++row) {
        std::memcpy(d + row * gemm_.ldd, c_.of<Real>(index) + row * gemm_.ldc,
                    gemm_.n * sizeof(Real));
      }
      if (gemm_.m == 1) {  // GEMM would pack b, and take several times as long.
        gemv(CblasRowMajor, gemm_.trans_b ? CblasNoTrans : CblasTrans,
             size(gemm_.trans_b ? gemm_.n : gemm_.k), size(gemm_.trans_b ? gemm_.k : gemm_.n),
             Real(gemm_.alpha), b_.of<Real>(index), size(gemm_.ldb), a_.of<Real>(index),
             size(gemm_.trans_a ? gemm_.lda : 1), Real(gemm_.beta), d, 1);
        continue;
      }
      gemm(CblasRowMajor, gemm_.trans_a ? CblasTrans : CblasNoTrans,
           gemm_.trans_b ? CblasTrans : CblasNoTrans, size(gemm_.m), size(gemm_.n), size(gemm_.k),
           Real(gemm_.alpha), a_.of<Real>(index), size(gemm_.lda), b_.of<Real>(index),
           size(gemm_.ldb), Real(gemm_.beta), d, size(gemm_.ldd));
    }
  }

  BlasThreads threads_;
  const Blas& blas_ = blas();
  GemmParams gemm_;
  Operand a_, b_, c_, d_;
};

}  // namespace
}  // namespace assay

ASSAY_PLUGIN(plugin) {
  assay::add_solution<assay::Gemm>(plugin, {.name = "openblas",
                                            .help = "OpenBLAS's GEMM, or its GEMV for one row",
                                            .workload = "gemm",
                                            .backend = "cpu",
                                            .library = assay::name_and_version});
}
