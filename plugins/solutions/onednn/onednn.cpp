// GEMM and convolution by oneDNN.
#include <algorithm>

#include <assay/host.hpp>
#include <assay/solution.hpp>

#include "common/words.hpp"
#include "primitive.hpp"

namespace assay::onednn {
namespace {

std::string name_and_version() {
  const dnnl_version_t& version = *api().dnnl_version();
  std::string isa = api().dnnl_cpu_isa2str(api().dnnl_get_effective_cpu_isa());
  if (isa.starts_with("cpu_isa_")) isa.erase(0, 8);
  return "oneDNN " + std::to_string(version.major) + "." + std::to_string(version.minor) + "." +
         std::to_string(version.patch) + " (" + isa + ")";
}

void name_kernel(const Primitive& primitive, Value& details) {
  const std::string kernel = primitive.kernel();
  details.set("kernel", kernel);
  if (kernel.starts_with("ref")) {
    warn("oneDNN has only its reference code for this problem, so a speed-up over it says little");
  }
  if (const char* isa = chosen_isa()) {
    warn("ASSAY_ONEDNN_MAX_CPU_ISA holds oneDNN to " + in_quotes(isa) +
         ", which may not be its fastest here; unset it");
  }
}

void require_what_all_kernels_take(const Job& job) {
  for (const Tensor& tensor : job.tensors()) {
    if (tensor.dtype == ASSAY_F64) throw Unsupported("oneDNN has no f64 on a CPU");
    if (extent_bytes(tensor) / dtype_bytes(tensor.dtype) >> 31U != 0) {
      throw Unsupported("onednn takes tensors of fewer than 2^31 elements");
    }
  }
}

/// The tensor's dimensions, in the order that oneDNN names them.
Layout layout_of(const Tensor& tensor, const std::vector<uint64_t>& axes) {
  Dims sizes;
  Dims strides;
  for (const uint64_t axis : axes) {
    sizes.push_back(static_cast<dnnl_dim_t>(tensor.sizes[axis]));
    strides.push_back(static_cast<dnnl_dim_t>(tensor.strides[axis]));
  }
  return make_layout(tensor.dtype, sizes, strides);
}

class Gemm : public Operation {
 public:
  static Value accept(const Job& job) {
    require_what_all_kernels_take(job);
    const Value& params = job.params();
    // oneDNN 3.11 leaves the padding out of such a batch's stride, and multiplies it.
    const Tensor& b = job.tensor("b");
    if (b.rank == 3 && b.sizes[1] == 1 && b.strides[0] > b.sizes[2]) {
      throw Unsupported("onednn takes no batch of b with one padded row each");
    }
    if (params["acc_dtype"].text() != "f32") throw Unsupported("oneDNN sums in f32");
    if (job.find("c") != nullptr) throw Unsupported("onednn takes no beta");
    if (job.find("factor") != nullptr) throw Unsupported("onednn takes no factor");
    if (job.find("bias") != nullptr && params["alpha"].real() != 1) {
      throw Unsupported("onednn takes alpha or a bias, not both");
    }
    return {};
  }

  Gemm(const Job& job, const Value& /*knobs*/) : engine_(job), product_(job, engine_, plan(job)) {
    product_.bind(DNNL_ARG_SRC, job.address("a"));
    product_.bind(DNNL_ARG_WEIGHTS, job.address("b"));
    if (job.find("bias") != nullptr) product_.bind(DNNL_ARG_BIAS, job.address("bias"));
    product_.bind(DNNL_ARG_DST, job.address("d"));
    name_kernel(product_, details);
  }

  void enqueue() override { product_.run(); }

 private:
  static Layout matrix(const Tensor& tensor, bool transposed) {
    std::vector<uint64_t> axes{0, 1, 2};
    axes.resize(tensor.rank);
    if (transposed) std::swap(axes[tensor.rank - 2], axes[tensor.rank - 1]);
    return layout_of(tensor, axes);
  }

  Plan plan(const Job& job) const {
    const Value& params = job.params();
    std::vector<PostOp> steps;
    if (const double alpha = params["alpha"].real(); alpha != 1) {
      steps.push_back({dnnl_eltwise_linear, static_cast<float>(alpha)});
    }
    if (params["activation"].text() == "relu") steps.push_back({dnnl_eltwise_relu});
    if (params["activation"].text() == "gelu") steps.push_back({dnnl_eltwise_gelu_tanh});

    Layout bias;
    if (const Tensor* tensor = job.find("bias")) {
      Dims sizes(job.tensor("d").rank, 1);
      Dims strides(sizes.size(), params["n"].integer());
      std::swap(sizes.back(), strides.back());
      bias = make_layout(tensor->dtype, sizes, strides);
    }
    return plan_matmul(engine_.engine.get(), matrix(job.tensor("a"), params["trans_a"].flag()),
                       matrix(job.tensor("b"), params["trans_b"].flag()), bias,
                       matrix(job.tensor("d"), false), strict_attributes(steps));
  }

  Engine engine_;
  Primitive product_;
};

class Conv2d : public Operation {
 public:
  static Value accept(const Job& job) {
    require_what_all_kernels_take(job);
    // oneDNN works the geometry out in int. The filter's span is no more than the padded image.
    const auto size = [&](const char* name) { return job.params()[name].count(); };
    const auto require_int = [](uint64_t value, const std::string& what) {
      if (value > INT32_MAX) throw Unsupported("onednn takes " + what + " below 2^31");
    };
    require_int(size("stride"), "a stride");
    require_int(size("dilation"), "a dilation");
    require_int(std::max(size("h"), size("w")) + 2 * size("pad"), "h and w, with their padding,");
    // For AVX-512 it generates code for each padded column: 3 s for a million, and then it crashes.
    if (size("pad") > UINT16_MAX) throw Unsupported("onednn takes a pad below 2^16");
    return {};
  }

  Conv2d(const Job& job, const Value& /*knobs*/)
      : engine_(job),
        convolution_(job, engine_, plan(job)),
        reorder_(job, engine_, plan_reorder(job)) {
    repacks = true;
    convolution_.bind(DNNL_ARG_SRC, job.address("x"));
    convolution_.bind(DNNL_ARG_DST, job.address("y"));
    reorder_.bind(DNNL_ARG_FROM, job.address("f"));
    reorder_.bind(DNNL_ARG_TO, convolution_.bind_workspace(job, DNNL_ARG_WEIGHTS));
    name_kernel(convolution_, details);
  }

  void repack() override {
    reorder_.run();
    engine_.team.pin();
  }
  void enqueue() override { convolution_.run(); }

 private:
  /// As they lie, or else as oneDNN likes them.
  static Layout filters(const Job& job, bool as_they_lie) {
    const auto size = [&](const char* name) { return job.params()[name].integer(); };
    const dnnl_dim_t groups = size("groups");
    const dnnl_dim_t c = size("c") / groups;
    Dims sizes{size("k") / groups, c, size("r"), size("s")};
    Dims strides{size("r") * size("s") * c, 1, size("s") * c, c};
    if (groups > 1) {
      strides.insert(strides.begin(), sizes[0] * strides[0]);
      sizes.insert(sizes.begin(), groups);
    }
    return make_layout(job.tensor("f").dtype, sizes, as_they_lie ? strides : Dims{});
  }

  Plan plan(const Job& job) const {
    const Value& params = job.params();
    return plan_convolution(engine_.engine.get(), layout_of(job.tensor("x"), {0, 3, 1, 2}),
                            filters(job, false), layout_of(job.tensor("y"), {0, 3, 1, 2}),
                            params["stride"].integer(), params["pad"].integer(),
                            params["dilation"].integer());
  }

  Plan plan_reorder(const Job& job) const {
    dnnl_engine_t engine = engine_.engine.get();
    return make("reorder", api().dnnl_primitive_desc_destroy,
                api().dnnl_reorder_primitive_desc_create, filters(job, true).get(), engine,
                convolution_.layout(DNNL_ARG_WEIGHTS), engine, strict_attributes().get());
  }

  Engine engine_;
  Primitive convolution_;
  Primitive reorder_;
};

}  // namespace
}  // namespace assay::onednn

ASSAY_PLUGIN(plugin) {
  using namespace assay::onednn;
  assay::add_solution<Gemm>(plugin, {.name = "onednn",
                                     .help = "oneDNN's matmul",
                                     .workload = "gemm",
                                     .backend = "cpu",
                                     .library = name_and_version});
  assay::add_solution<Conv2d>(plugin, {.name = "onednn",
                                       .help = "oneDNN's direct convolution, in NHWC",
                                       .workload = "conv2d",
                                       .backend = "cpu",
                                       .library = name_and_version});
}
