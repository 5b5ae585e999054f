// CLBlast on the opencl backend's queue: gemm, copy, dot and sum, in f32 and f64.
#include <functional>
#include <map>
#include <unordered_map>

#include <clblast_c.h>

#include <assay/library.hpp>
#include <assay/solution.hpp>

#include "common/library_paths.hpp"
#include "common/words.hpp"
#include "params/gemm.hpp"
#include "params/vector.hpp"

namespace assay {
namespace {

const Library& library() {
  static const Library opened({"libclblast.so.1"}, "install libclblast1");
  return opened;
}

/// CLBlast tells its version only in its file's name.
std::string library_version() {
  const std::string file = file_holding(library().require<void*>("CLBlastSgemm"));
  const size_t suffix = file.rfind(".so.");
  return suffix == std::string::npos ? "CLBlast" : "CLBlast " + file.substr(suffix + 4);
}

/// The routine of that name for Real, given the f32 and the f64 one as the header declares them.
template <class Real, class Single, class Double>
auto routine(const std::string& name) {
  constexpr bool single = std::is_same_v<Real, float>;
  return library().require<std::conditional_t<single, Single, Double>>(
      ((single ? "CLBlastS" : "CLBlastD") + name).c_str());
}
#define ROUTINE(name) routine<Real, decltype(&CLBlastS##name), decltype(&CLBlastD##name)>(#name)

void check(CLBlastStatusCode status) {
  if (status == CLBlastSuccess) return;
  if (status == CLBlastNoDoublePrecision) throw Unsupported("the device has no f64 arithmetic");
  throw Failed("CLBlast failed with status " + std::to_string(status) + "; see clblast_c.h");
}

/// What CLBlast's database has for one of its kernels on the job's device, in the job's type.
std::map<std::string, size_t> tuning_of(const Job& job, const std::string& kernel) {
  using Parameters = std::unordered_map<std::string, size_t>;
  // clblast::RetrieveParameters, which the C API lacks.
  const auto retrieve = library().find<int (*)(cl_device_id, const std::string&, int, Parameters&)>(
      "_ZN7clblast18RetrieveParametersEP13_cl_device_idRKNSt7__cxx1112basic_stringIcSt11char_"
      "traitsIcESaIcEEENS_9PrecisionERSt13unordered_mapIS7_mSt4hashIS7_ESt8equal_toIS7_"
      "ESaISt4pairIS8_mEEE");
  const int bits = job.tensors().front().dtype == ASSAY_F32 ? 32 : 64;
  Parameters found;
  if (retrieve != nullptr)
    retrieve(static_cast<cl_device_id>(job.native_handle("device")), kernel, bits, found);
  return {found.begin(), found.end()};
}

/// As in "Xdot WGS1=128 WGS2=32".
std::string describe_kernel(const Job& job, const std::string& kernel) {
  Words words{kernel};
  for (const auto& [name, value] : tuning_of(job, kernel))
    words.push_back(name + "=" + std::to_string(value));
  return join(words, " ");
}

/// A tensor as CLBlast takes it. The counts are of elements.
struct Operand {
  cl_mem memory;
  size_t pitch;
  size_t batch_stride;
};

/// An operation that is a list of calls.
class Calls : public Operation {
 public:
  void enqueue() final {
    for (const auto& each : calls_) check(each());
  }

 protected:
  explicit Calls(const Job& job)
      : queue_(static_cast<cl_command_queue>(job.native_handle("queue"))) {}

  static void require_plain_tensors(const Job& job) {
    const assay_dtype dtype = job.tensors().front().dtype;
    if (dtype != ASSAY_F32 && dtype != ASSAY_F64) {
      throw Unsupported("CLBlast has no " + dtype_name(dtype) + " routines that compute in f32");
    }
    if (dtype == ASSAY_F64 && job.facts()["f64"] == false) check(CLBlastNoDoublePrecision);
    for (const Tensor& tensor : job.tensors()) {
      if (tensor.dtype != dtype) throw Unsupported("CLBlast needs one type for every tensor");
      // Its kernels index with an int, which must also hold a grid's last stride.
      if (extent_bytes(tensor) / dtype_bytes(dtype) > 2'000'000'000) {
        throw Unsupported("CLBlast takes tensors of at most 2,000,000,000 elements");
      }
    }
  }

  /// The tensor becomes a buffer of its own. For one at an offset, as behind its guard band,
  /// CLBlast would take its slower kernels, and copy each matrix.
  Operand operand(const Job& job, const Tensor& tensor) {
    const cl_buffer_region region{tensor.offset_bytes, extent_bytes(tensor)};
    cl_int status = CL_SUCCESS;
    cl_mem part = library().require<decltype(&clCreateSubBuffer)>("clCreateSubBuffer")(
        static_cast<cl_mem>(job.native(tensor.buffer)), 0, CL_BUFFER_CREATE_TYPE_REGION, &region,
        &status);
    check(static_cast<CLBlastStatusCode>(status));
    parts_.emplace_back(part,
                        library().require<decltype(&clReleaseMemObject)>("clReleaseMemObject"));
    return {part, tensor.rank > 1 ? tensor.strides[tensor.rank - 2] : 0,
            tensor.rank > 2 ? tensor.strides[0] : 0};
  }

  /// Every routine ends with a queue and an event, so these are left out of `arguments`.
  template <class Routine, class... Arguments>
  void add(Routine function, Arguments... arguments) {
    add_call([=, this] { return function(arguments..., &queue_, nullptr); });
  }
  void add_call(std::function<CLBlastStatusCode()> each) { calls_.push_back(std::move(each)); }

  cl_command_queue queue_;

 private:
  std::vector<std::unique_ptr<_cl_mem, decltype(&clReleaseMemObject)>> parts_;
  std::vector<std::function<CLBlastStatusCode()>> calls_;
};

class Gemm : public Calls {
 public:
  static Value accept(const Job& job) {
    const GemmParams gemm(job.params());
    if (gemm.has_fused_epilogue()) {
      throw Unsupported("CLBlast has no bias, factor or activation");
    }
    require_plain_tensors(job);
    if (gemm.is_tf32 || gemm.acc_dtype != gemm.dtype) {
      throw Unsupported("CLBlast accumulates in the type of its inputs");
    }
    return {};
  }

  Gemm(const Job& job, const Value& /*knobs*/) : Calls(job) {
    job.tensor("a").dtype == ASSAY_F32 ? plan<float>(job) : plan<double>(job);
  }

 private:
  template <class Real>
  void plan(const Job& job) {
    const GemmParams params(job.params());
    const CLBlastLayout layout = CLBlastLayoutRowMajor;
    const CLBlastTranspose trans_a = params.trans_a ? CLBlastTransposeYes : CLBlastTransposeNo;
    const CLBlastTranspose trans_b = params.trans_b ? CLBlastTransposeYes : CLBlastTransposeNo;
    const size_t m = params.m, n = params.n, k = params.k, batch = params.batch;
    const auto alpha = static_cast<Real>(params.alpha);
    const auto beta = static_cast<Real>(params.beta);
    const Operand a = operand(job, job.tensor("a"));
    const Operand b = operand(job, job.tensor("b"));
    const Operand d = operand(job, job.tensor("d"));

    const size_t side = tuning_of(job, "GemmRoutine")["XGEMM_MIN_INDIRECT_SIZE"];
    details.set("kernel",
                describe_kernel(job, m * n * k < side * side * side ? "XgemmDirect" : "Xgemm"));
    if (params.has_c()) {  // BLAS adds in place, so the copy is part of the operation.
      const Operand c = operand(job, job.tensor("c"));
      add(ROUTINE(omatcopy), layout, CLBlastTransposeNo, batch * m, n, Real{1}, c.memory, 0,
          c.pitch, d.memory, 0, d.pitch);
      details.set("copies_c", true);
    }
    if (batch > 1) {
      add(ROUTINE(gemmStridedBatched), layout, trans_a, trans_b, m, n, k, alpha, a.memory, 0,
          a.pitch, a.batch_stride, b.memory, 0, b.pitch, b.batch_stride, beta, d.memory, 0, d.pitch,
          d.batch_stride, batch);
      return;
    }
    // Without a workspace it would allocate one inside every timed call.
    size_t bytes = 0;
    check(ROUTINE(GemmTempBufferSize)(layout, trans_a, trans_b, m, n, k, 0, a.pitch, 0, b.pitch, 0,
                                      d.pitch, &queue_, &bytes));
    auto* workspace = static_cast<cl_mem>(bytes != 0 ? job.native(job.workspace(bytes)) : nullptr);
    add_call([=, this, gemm = ROUTINE(gemmWithTempBuffer)] {
      return gemm(layout, trans_a, trans_b, m, n, k, alpha, a.memory, 0, a.pitch, b.memory, 0,
                  b.pitch, beta, d.memory, 0, d.pitch, &queue_, nullptr, workspace);
    });
  }
};

/// The operations of bandwidth and reduction that are one routine, which moves the same bytes.
class Vectors : public Calls {
 public:
  static Value accept(const Job& job) {
    const VectorOp op = VectorParams(job.params()).op;
    if (op != VectorOp::copy && op != VectorOp::dot && op != VectorOp::sum) {
      throw Unsupported(std::string("CLBlast has no routine for ") + name_of(op) +
                        "; it has copy, dot and sum");
    }
    require_plain_tensors(job);
    return {};
  }

  Vectors(const Job& job, const Value& /*knobs*/) : Calls(job) {
    job.tensors().front().dtype == ASSAY_F32 ? plan<float>(job) : plan<double>(job);
  }

 private:
  template <class Real>
  void plan(const Job& job) {
    const size_t n = element_count(job.tensors().front());
    const Operand x = operand(job, job.tensors().front());
    const Operand out = operand(job, job.tensors().back());
    const VectorOp op = VectorParams(job.params()).op;
    details.set("kernel", describe_kernel(job, op == VectorOp::copy ? "Xaxpy" : "Xdot"));
    if (op == VectorOp::copy) {
      add(ROUTINE(copy), n, x.memory, 0, 1, out.memory, 0, 1);
    } else if (op == VectorOp::sum) {
      add(ROUTINE(sum), n, out.memory, 0, x.memory, 0, 1);
    } else {
      const Operand y = operand(job, job.tensor("b"));
      add(ROUTINE(dot), n, out.memory, 0, x.memory, 0, 1, y.memory, 0, 1);
    }
  }
};

template <class Derived>
void offer(Plugin& plugin, const char* workload, const char* help) {
  add_solution<Derived>(plugin, {.name = "clblast",
                                 .help = help,
                                 .workload = workload,
                                 .backend = "opencl",
                                 .library = library_version});
}

}  // namespace
}  // namespace assay

ASSAY_PLUGIN(plugin) {
  assay::offer<assay::Gemm>(plugin, "gemm", "CLBlast's GEMM, with the tuning that it ships");
  assay::offer<assay::Vectors>(plugin, "bandwidth", "CLBlast's copy and dot");
  assay::offer<assay::Vectors>(plugin, "reduction", "CLBlast's sum");
}
