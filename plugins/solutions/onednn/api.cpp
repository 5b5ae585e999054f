#include "api.hpp"

#include <array>
#include <cstdlib>
#include <cstring>
#include <utility>

#include <assay/dtype.hpp>
#include <assay/threads.hpp>

namespace assay::onednn {
namespace {

int data_type(assay_dtype dtype) {
  switch (dtype) {
    case ASSAY_F32: return dnnl_f32;
    case ASSAY_F16: return dnnl_f16;
    case ASSAY_BF16: return dnnl_bf16;
    case ASSAY_I32: return dnnl_s32;
    case ASSAY_I8: return dnnl_s8;
    default: break;
  }
  require_quantisation();
  switch (unpacked_type(dtype)) {
    case ASSAY_F8E5M2: return 9;
    case ASSAY_F8E4M3: return 10;
    case ASSAY_I4: return 11;
    case ASSAY_F8E8M0: return 13;
    case ASSAY_F4E2M1: return 14;
    default: throw Unsupported("oneDNN has no " + dtype_name(dtype) + " on a CPU");
  }
}

/// dnnl_alg_kind_t, which version 3 renumbered.
int code_of(Eltwise algorithm) {
  if (algorithm == Eltwise::linear) return api().is_version_3 ? 0x26 : 0x7f;
  if (algorithm == Eltwise::relu) return api().is_version_3 ? 0x20 : 0x1f;
  return api().is_version_3 ? 0x2b : 0xcf;
}

/// Room for one of version 2's descriptors, which are structs that the caller owns.
struct Descriptor {
  std::array<int64_t, 1024> words{};
};
#if DNNL_VERSION_MAJOR == 2
static_assert(sizeof(Descriptor) >= sizeof(dnnl_convolution_desc_t));
#endif

using Pointer = const void*;

Plan plan_described(const char* what, const Descriptor& operation, const Attributes& attributes,
                    dnnl_engine_t engine) {
  return make(what, api().dnnl_primitive_desc_destroy,
              versioned<dnnl_primitive_desc_t*, Pointer, Pointer, Pointer, Pointer>(
                  "dnnl_primitive_desc_create"),
              &operation, attributes.get(), engine, nullptr);
}

}  // namespace

const char* chosen_isa() {
  const char* name = std::getenv("ASSAY_ONEDNN_MAX_CPU_ISA");
  return name != nullptr && *name != 0 ? name : nullptr;
}

Library open_library() {
  // OpenMP counts this thread's CPUs as it loads. With too few, its threads sleep between calls.
  struct Unpinned {
    Threads::Mask before{};
    Unpinned() {
      sched_getaffinity(0, sizeof before, before.data());
      Threads::Mask all;
      std::memset(all.data(), 0xff, sizeof all);
      sched_setaffinity(0, sizeof all, all.data());
    }
    ~Unpinned() { sched_setaffinity(0, sizeof before, before.data()); }
  } const while_loading;
  // These are often set for a whole site or image. oneDNN reads them at its first use.
  for (const char* name :
       {"ONEDNN_MAX_CPU_ISA", "DNNL_MAX_CPU_ISA", "ONEDNN_CPU_ISA_HINTS", "DNNL_CPU_ISA_HINTS"})
    unsetenv(name);
  if (const char* isa = chosen_isa()) setenv("ONEDNN_MAX_CPU_ISA", isa, 1);
  return {{"libdnnl.so.3", "libdnnl.so.2"}, "install libdnnl3 or libdnnl2"};
}

const Api& api() {
  static const Api opened;
  return opened;
}

void check(dnnl_status_t status, const char* what) {
  if (status == dnnl_success) return;
  if (status == dnnl_unimplemented) {
    throw Unsupported(std::string("oneDNN has no such ") + what + " for this processor");
  }
  throw Failed(std::string("oneDNN's ") + what + " failed: " + api().dnnl_status2str(status));
}

void require_quantisation() {
  const dnnl_version_t& version = *api().dnnl_version();
  if (std::pair(version.major, version.minor) < std::pair(3, 11)) {
    throw Unsupported("onednn needs oneDNN 3.11 or later for all that is quantised but plain i8");
  }
}

void set_scales(const Attributes& attributes, int argument, int mask, const Dims& group,
                assay_dtype dtype) {
  check(versioned<void*, int, int, int, Pointer, int>("dnnl_primitive_attr_set_scales")(
            attributes.get(), argument, mask, static_cast<int>(group.size()), group.data(),
            data_type(dtype)),
        "scale");
}

void widen_integer_weights(const Attributes& attributes, assay_dtype to) {
  const int mode = to == ASSAY_BF16  ? dnnl_fpmath_mode_bf16
                   : to == ASSAY_F16 ? dnnl_fpmath_mode_f16
                                     : dnnl_fpmath_mode_strict;
  check(versioned<void*, int, int>("dnnl_primitive_attr_set_fpmath_mode_v2")(attributes.get(), mode,
                                                                             1),
        "attribute");
}

Layout make_layout(assay_dtype dtype, const Dims& sizes, const Dims& strides) {
  const auto rank = static_cast<int>(sizes.size());
  const int type = data_type(dtype);
  const auto describe = [&](void* to, const std::string& function) {
    check(strides.empty()
              ? versioned<void*, int, Pointer, int, int>((function + "tag").c_str())(
                    to, rank, sizes.data(), type, dnnl_format_tag_any)
              : versioned<void*, int, Pointer, int, Pointer>((function + "strides").c_str())(
                    to, rank, sizes.data(), type, strides.data()),
          "layout");
  };
  if (api().is_version_3) {
    MemoryDesc* layout = nullptr;
    describe(&layout, "dnnl_memory_desc_create_with_");
    return {layout, versioned<MemoryDesc*>("dnnl_memory_desc_destroy")};
  }
  const auto layout = std::make_shared<Descriptor>();
  describe(layout.get(), "dnnl_memory_desc_init_by_");
  return {layout, reinterpret_cast<const MemoryDesc*>(layout.get())};
}

Attributes strict_attributes(const std::vector<PostOp>& steps) {
  const char* what = "attribute";
  const auto chain = make(what, api().dnnl_post_ops_destroy, api().dnnl_post_ops_create);
  for (const PostOp& step : steps) {
    const char* append = "dnnl_post_ops_append_eltwise";
    const int code = code_of(step.algorithm);
    check(api().is_version_3
              ? versioned<void*, int, float, float>(append)(chain.get(), code, step.alpha, 0)
              : versioned<void*, float, int, float, float>(append)(chain.get(), 1, code, step.alpha,
                                                                   0),
          what);
  }
  auto attributes = make(what, api().dnnl_primitive_attr_destroy, api().dnnl_primitive_attr_create);
  dnnl_primitive_attr_t to = attributes.get();
  check(api().dnnl_primitive_attr_set_post_ops(to, chain.get()), what);
  check(api().dnnl_primitive_attr_set_fpmath_mode(to, dnnl_fpmath_mode_strict), what);
  check(api().dnnl_primitive_attr_set_scratchpad_mode(to, dnnl_scratchpad_mode_user), what);
  return attributes;
}

Plan plan_matmul(dnnl_engine_t engine, const Layout& a, const Layout& b, const Layout& bias,
                 const Layout& d, const Attributes& attributes) {
  const char* what = "matrix product";
  if (api().is_version_3) {
    return make(
        what, api().dnnl_primitive_desc_destroy,
        versioned<dnnl_primitive_desc_t*, Pointer, Pointer, Pointer, Pointer, Pointer, Pointer>(
            "dnnl_matmul_primitive_desc_create"),
        engine, a.get(), b.get(), bias.get(), d.get(), attributes.get());
  }
  Descriptor product;
  check(versioned<void*, Pointer, Pointer, Pointer, Pointer>("dnnl_matmul_desc_init")(
            &product, a.get(), b.get(), bias.get(), d.get()),
        what);
  return plan_described(what, product, attributes, engine);
}

Plan plan_convolution(dnnl_engine_t engine, const Layout& x, const Layout& f, const Layout& y,
                      dnnl_dim_t stride, dnnl_dim_t pad, dnnl_dim_t dilation) {
  const char* what = "convolution";
  const Attributes attributes = strict_attributes();
  const dnnl_dims_t strides{stride, stride};
  const dnnl_dims_t gaps{dilation - 1, dilation - 1};
  const dnnl_dims_t pads{pad, pad};
  // Direct, because Winograd does less arithmetic than is counted, and rounds more.
  if (api().is_version_3) {
    return make(what, api().dnnl_primitive_desc_destroy,
                versioned<dnnl_primitive_desc_t*, Pointer, int, int, Pointer, Pointer, Pointer,
                          Pointer, Pointer, Pointer, Pointer, Pointer, Pointer>(
                    "dnnl_convolution_forward_primitive_desc_create"),
                engine, dnnl_forward_inference, dnnl_convolution_direct, x.get(), f.get(), nullptr,
                y.get(), strides, gaps, pads, pads, attributes.get());
  }
  Descriptor convolution;
  check(versioned<void*, int, int, Pointer, Pointer, Pointer, Pointer, Pointer, Pointer, Pointer,
                  Pointer>("dnnl_dilated_convolution_forward_desc_init")(
            &convolution, dnnl_forward_inference, dnnl_convolution_direct, x.get(), f.get(),
            nullptr, y.get(), strides, gaps, pads, pads),
        what);
  return plan_described(what, convolution, attributes, engine);
}

Plan plan_softmax(dnnl_engine_t engine, const Layout& rows) {
  const char* what = "softmax";
  const Attributes attributes = strict_attributes();
  if (api().is_version_3) {
    return make(
        what, api().dnnl_primitive_desc_destroy,
        versioned<dnnl_primitive_desc_t*, Pointer, int, int, Pointer, Pointer, int, Pointer>(
            "dnnl_softmax_forward_primitive_desc_create"),
        engine, dnnl_forward_inference, dnnl_softmax_accurate, rows.get(), rows.get(), 1,
        attributes.get());
  }
  Descriptor softmax;
  check(versioned<void*, int, Pointer, int>("dnnl_softmax_forward_desc_init")(
            &softmax, dnnl_forward_inference, rows.get(), 1),
        what);
  return plan_described(what, softmax, attributes, engine);
}

Plan plan_rmsnorm(dnnl_engine_t engine, const Layout& rows, assay_dtype weights, float epsilon) {
  const dnnl_version_t& version = *api().dnnl_version();
  if (std::pair(version.major, version.minor) < std::pair(3, 11))
    throw Unsupported("onednn needs oneDNN 3.11 or later for rmsnorm");
  constexpr unsigned use_scale = 0x2;
  constexpr unsigned rms_norm = 0x20;
  return make(
      "rmsnorm", api().dnnl_primitive_desc_destroy,
      versioned<dnnl_primitive_desc_t*, Pointer, int, Pointer, Pointer, Pointer, int, float,
                unsigned, Pointer>("dnnl_layer_normalization_forward_primitive_desc_create_v2"),
      engine, dnnl_forward_inference, rows.get(), rows.get(), nullptr, data_type(weights), epsilon,
      use_scale | rms_norm, strict_attributes().get());
}

Plan plan_silu(dnnl_engine_t engine, const Layout& rows) {
  const char* what = "activation";
  const Attributes attributes = strict_attributes();
  const int swish = api().is_version_3 ? 0x2c : 0xdf;
  if (api().is_version_3) {
    return make(what, api().dnnl_primitive_desc_destroy,
                versioned<dnnl_primitive_desc_t*, Pointer, int, int, Pointer, Pointer, float, float,
                          Pointer>("dnnl_eltwise_forward_primitive_desc_create"),
                engine, dnnl_forward_inference, swish, rows.get(), rows.get(), 1.F, 0.F,
                attributes.get());
  }
  Descriptor silu;
  check(versioned<void*, int, int, Pointer, float, float>("dnnl_eltwise_forward_desc_init")(
            &silu, dnnl_forward_inference, swish, rows.get(), 1, 0),
        what);
  return plan_described(what, silu, attributes, engine);
}

Plan plan_multiply(dnnl_engine_t engine, const Layout& rows) {
  const char* what = "multiplication";
  const Attributes attributes = strict_attributes();
  if (api().is_version_3) {
    return make(what, api().dnnl_primitive_desc_destroy,
                versioned<dnnl_primitive_desc_t*, Pointer, int, Pointer, Pointer, Pointer, Pointer>(
                    "dnnl_binary_primitive_desc_create"),
                engine, dnnl_binary_mul, rows.get(), rows.get(), rows.get(), attributes.get());
  }
  Descriptor product;
  check(versioned<void*, int, Pointer, Pointer, Pointer>("dnnl_binary_desc_init")(
            &product, dnnl_binary_mul, rows.get(), rows.get(), rows.get()),
        what);
  return plan_described(what, product, attributes, engine);
}

}  // namespace assay::onednn
