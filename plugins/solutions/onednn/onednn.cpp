// GEMM, convolution, rmsnorm, softmax and swiglu by oneDNN.
#include <algorithm>
#include <array>
#include <cstring>

#include <assay/host.hpp>
#include <assay/solution.hpp>

#include "common/words.hpp"
#include "params/conv2d.hpp"
#include "params/gemm.hpp"
#include "params/transformer.hpp"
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

bool lacks_vnni() {
  const std::string name = name_and_version();
  return std::ranges::any_of(std::array{"(sse41)", "(avx)", "(avx2)", "(avx512_core)"},
                             [&](const char* isa) { return name.ends_with(isa); });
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

dnnl_dim_t dim(uint64_t size) { return static_cast<dnnl_dim_t>(size); }

/// The tensor's dimensions, in the order that oneDNN names them.
Layout layout_of(const Tensor& tensor, const std::vector<uint64_t>& axes) {
  Dims sizes;
  Dims strides;
  for (const uint64_t axis : axes) {
    sizes.push_back(dim(tensor.sizes[axis]));
    strides.push_back(dim(tensor.strides[axis]));
  }
  // oneDNN counts values of 4 bits, not their pairs.
  for (size_t at = 0; dtype_bits(tensor.dtype) == 4 && at < axes.size(); ++at) {
    (axes[at] + 1 == tensor.rank ? sizes : strides)[at] *= 2;
  }
  return make_layout(tensor.dtype, sizes, strides);
}

/// The scales of a or b.
struct OperandScales : Scales {
  int argument;
  uint64_t batch;

  bool is_b() const { return argument == DNNL_ARG_WEIGHTS; }
  uint64_t count() const { return batch * matrix_stride(); }

  void describe(const Attributes& attributes) const {
    if (by == Scaling::none) return;
    const int outer = batch > 1 ? 1 : 0;
    const bool by_line = by == Scaling::row && is_b();
    const int axes = by == Scaling::tensor ? 0 : by_line ? 2 : 3;
    const Dims group = is_b() ? Dims{dim(block), 1} : Dims{1, dim(block)};
    set_scales(attributes, argument, axes << outer | outer, axes == 3 ? group : Dims{}, dtype);
  }
};

class Gemm : public Operation {
 public:
  static Value accept(const Job& job) {
    require_what_all_kernels_take(job);
    const QuantisedGemmParams gemm(job.params());
    if (gemm.is_quantised()) accept_quantised(gemm);
    // oneDNN 3.11 leaves the padding out of such a batch's stride, and multiplies it.
    const Tensor& b = job.tensor("b");
    if (b.rank == 3 && b.sizes[1] == 1 && b.strides[0] > b.sizes[2]) {
      throw Unsupported("onednn takes no batch of b with one padded row each");
    }
    if (gemm.acc_dtype == ASSAY_F64) throw Unsupported("oneDNN sums in f32");
    if (gemm.has_c()) throw Unsupported("onednn takes no beta");
    if (gemm.has_factor()) throw Unsupported("onednn takes no factor");
    if (gemm.bias_dtype && gemm.alpha != 1) {
      throw Unsupported("onednn takes alpha or a bias, not both");
    }
    return {};
  }

  Gemm(const Job& job, const Value& /*knobs*/) : engine_(job), product_(job, engine_, plan(job)) {
    product_.bind(DNNL_ARG_SRC, job.address("a"));
    product_.bind(DNNL_ARG_WEIGHTS, job.address("b"));
    if (job.find("bias") != nullptr) product_.bind(DNNL_ARG_BIAS, job.address("bias"));
    product_.bind(DNNL_ARG_DST, job.address("d"));
    const QuantisedGemmParams gemm(job.params());
    if (is_integer(gemm.dtype) && lacks_vnni() && !product_.kernel().starts_with("ref")) {
      throw Unsupported("without VNNI, oneDNN's sums of i8 saturate, and are wrong");
    }
    bind_scales(scales_of(gemm, DNNL_ARG_SRC), job.address("a_scales"));
    b_scales_ = scales_of(gemm, DNNL_ARG_WEIGHTS);
    void* b_scales = job.address("b_scales");
    if (b_scales_.per_line > 1) {
      repacks = true;
      stored_scales_ = static_cast<const std::byte*>(b_scales);
      b_scales = job.native(job.workspace(b_scales_.count() * dtype_bytes(b_scales_.dtype)));
      turned_scales_ = static_cast<std::byte*>(b_scales);
    }
    bind_scales(b_scales_, b_scales);
    name_kernel(product_, details);
  }

  /// oneDNN takes b's scales with a row for each block.
  void repack() override {
    const uint64_t bytes = dtype_bytes(b_scales_.dtype);
    const uint64_t each = b_scales_.matrix_stride();
    for (uint64_t at = 0; turned_scales_ != nullptr && at < b_scales_.count(); ++at) {
      const uint64_t line = at % each / b_scales_.per_line;
      const uint64_t to = at - at % each + at % b_scales_.per_line * b_scales_.lines + line;
      std::memcpy(turned_scales_ + to * bytes, stored_scales_ + at * bytes, bytes);
    }
  }

  void enqueue() override { product_.run(); }

 private:
  static void accept_quantised(const QuantisedGemmParams& gemm) {
    if (gemm.dtype == ASSAY_I4) throw Unsupported("oneDNN takes i4 only for the weights");
    if (gemm.dtype != ASSAY_I8 || gemm.b_dtype != ASSAY_I8 || gemm.a_scales || gemm.b_scales) {
      require_quantisation();
    }
    for (const Scales& scales : {gemm.a_scales, gemm.b_scales}) {
      if (gemm.k % scales.block != 0) throw Unsupported("oneDNN takes only whole blocks of scales");
    }
    if (gemm.batch > 1 &&
        (gemm.a_scales.by == Scaling::tensor || gemm.b_scales.by == Scaling::tensor)) {
      throw Unsupported("oneDNN has no scale for each whole matrix of a batch");
    }
    if (gemm.out_dtype == ASSAY_I32 && gemm.alpha != 1) {
      throw Unsupported("oneDNN applies alpha in f32, which would round an i32");
    }
  }

  static OperandScales scales_of(const QuantisedGemmParams& gemm, int argument) {
    return {argument == DNNL_ARG_SRC ? gemm.a_scales : gemm.b_scales, argument, gemm.batch};
  }

  void bind_scales(const OperandScales& scales, void* address) {
    if (!scales) return;
    const Layout flat = make_layout(scales.dtype, {dim(scales.count())}, {1});
    product_.bind(scales_of_argument | scales.argument, flat.get(), address);
  }

  static Layout matrix(const Tensor& tensor, bool transposed) {
    std::vector<uint64_t> axes{0, 1, 2};
    axes.resize(tensor.rank);
    if (transposed) std::swap(axes[tensor.rank - 2], axes[tensor.rank - 1]);
    return layout_of(tensor, axes);
  }

  Plan plan(const Job& job) const {
    const QuantisedGemmParams gemm(job.params());
    std::vector<PostOp> steps;
    if (gemm.alpha != 1) steps.push_back({Eltwise::linear, static_cast<float>(gemm.alpha)});
    if (gemm.activation == Activation::relu) steps.push_back({Eltwise::relu});
    if (gemm.activation == Activation::gelu) steps.push_back({Eltwise::gelu_tanh});

    Layout bias;
    if (gemm.bias_dtype) {
      Dims sizes(job.tensor("d").rank, 1);
      Dims strides(sizes.size(), dim(gemm.n));
      std::swap(sizes.back(), strides.back());
      bias = make_layout(*gemm.bias_dtype, sizes, strides);
    }
    const Attributes attributes = strict_attributes(steps);
    scales_of(gemm, DNNL_ARG_SRC).describe(attributes);
    scales_of(gemm, DNNL_ARG_WEIGHTS).describe(attributes);
    if (is_integer(gemm.b_dtype) && !is_integer(gemm.dtype))
      widen_integer_weights(attributes, gemm.dtype);
    return plan_matmul(engine_.engine.get(), matrix(job.tensor("a"), gemm.trans_a),
                       matrix(job.tensor("b"), gemm.trans_b), bias, matrix(job.tensor("d"), false),
                       attributes);
  }

  Engine engine_;
  Primitive product_;
  OperandScales b_scales_{};
  const std::byte* stored_scales_ = nullptr;
  std::byte* turned_scales_ = nullptr;
};

class Conv2d : public Operation {
 public:
  static Value accept(const Job& job) {
    require_what_all_kernels_take(job);
    // oneDNN works the geometry out in int. The filter's span is no more than the padded image.
    const Conv2dParams conv(job.params());
    const auto require_int = [](uint64_t value, const std::string& what) {
      if (value > INT32_MAX) throw Unsupported("onednn takes " + what + " below 2^31");
    };
    require_int(conv.stride, "a stride");
    require_int(conv.dilation, "a dilation");
    require_int(std::max(conv.h, conv.w) + 2 * conv.pad, "h and w, with their padding,");
    // For AVX-512 it generates code for each padded column: 3 s for a million, and then it crashes.
    if (conv.pad > UINT16_MAX) throw Unsupported("onednn takes a pad below 2^16");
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
    const Conv2dParams conv(job.params());
    const dnnl_dim_t c = dim(conv.group_channels());
    Dims sizes{dim(conv.group_filters()), c, dim(conv.r), dim(conv.s)};
    Dims strides{dim(conv.depth()), 1, dim(conv.s) * c, c};
    if (conv.groups > 1) {
      strides.insert(strides.begin(), sizes[0] * strides[0]);
      sizes.insert(sizes.begin(), dim(conv.groups));
    }
    return make_layout(conv.dtype, sizes, as_they_lie ? strides : Dims{});
  }

  Plan plan(const Job& job) const {
    const Conv2dParams conv(job.params());
    return plan_convolution(engine_.engine.get(), layout_of(job.tensor("x"), {0, 3, 1, 2}),
                            filters(job, false), layout_of(job.tensor("y"), {0, 3, 1, 2}),
                            dim(conv.stride), dim(conv.pad), dim(conv.dilation));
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

/// A primitive from the problem's first tensor to y, which has its layout.
class ByRows : public Operation {
 public:
  static Value accept(const Job& job) {
    require_what_all_kernels_take(job);
    return {};
  }

  void enqueue() override { primitive_.run(); }

 protected:
  template <class MakePlan>
  ByRows(const Job& job, const MakePlan& plan)
      : engine_(job),
        rows_(layout_of(job.tensor("y"), {0, 1})),
        primitive_(job, engine_, plan(engine_.engine.get(), rows_)) {
    primitive_.bind(DNNL_ARG_SRC, job.address(job.tensors().front().name));
    primitive_.bind(DNNL_ARG_DST, job.address("y"));
    name_kernel(primitive_, details);
  }

  Engine engine_;
  Layout rows_;
  Primitive primitive_;
};

struct Softmax : ByRows {
  Softmax(const Job& job, const Value& /*knobs*/) : ByRows(job, plan_softmax) {}
};

struct RmsNorm : ByRows {
  RmsNorm(const Job& job, const Value& /*knobs*/)
      : ByRows(job,
               [shape = RmsNormParams(job.params())](dnnl_engine_t engine, const Layout& rows) {
                 return plan_rmsnorm(engine, rows, shape.dtype, static_cast<float>(shape.epsilon));
               }) {
    primitive_.bind(DNNL_ARG_SCALE, job.address("weight"));
  }
};

class SwiGlu : public ByRows {
 public:
  SwiGlu(const Job& job, const Value& /*knobs*/)
      : ByRows(job, plan_silu), product_(job, engine_, plan_multiply(engine_.engine.get(), rows_)) {
    product_.bind(DNNL_ARG_SRC_0, job.address("y"));
    product_.bind(DNNL_ARG_SRC_1, job.address("up"));
    product_.bind(DNNL_ARG_DST, job.address("y"));
  }

  void enqueue() override {
    primitive_.run();
    product_.run();
  }

 private:
  Primitive product_;
};

template <class Derived>
void offer(Plugin& plugin, const char* workload, const char* help) {
  add_solution<Derived>(plugin, {.name = "onednn",
                                 .help = help,
                                 .workload = workload,
                                 .backend = "cpu",
                                 .library = name_and_version});
}

}  // namespace
}  // namespace assay::onednn

ASSAY_PLUGIN(plugin) {
  using namespace assay::onednn;
  offer<Gemm>(plugin, "gemm", "oneDNN's matmul");
  offer<Conv2d>(plugin, "conv2d", "oneDNN's direct convolution, in NHWC");
  offer<RmsNorm>(plugin, "rmsnorm", "oneDNN's layer normalisation, with no mean");
  offer<Softmax>(plugin, "softmax", "oneDNN's softmax");
  offer<SwiGlu>(plugin, "swiglu", "oneDNN's swish, and then its product");
}
