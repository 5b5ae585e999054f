// oneDNN's C API, opened on first use. The headers and the library may each be of version 2 or 3,
// so what differs between the versions is declared in api.cpp, and chosen at run time.
#pragma once

#include <memory>
#include <vector>

#include <oneapi/dnnl/dnnl.h>
#include <oneapi/dnnl/dnnl_debug.h>

#include <assay/library.hpp>
#include <assay/tensor.h>

namespace assay::onednn {

/// The user's limit on oneDNN's instructions, or null.
const char* chosen_isa();

Library open_library();

struct Api {
  Library library = open_library();
  ASSAY_IMPORT(library, dnnl_version);
  ASSAY_IMPORT(library, dnnl_get_effective_cpu_isa);
  ASSAY_IMPORT(library, dnnl_cpu_isa2str);
  ASSAY_IMPORT(library, dnnl_status2str);
  ASSAY_IMPORT(library, dnnl_engine_create);
  ASSAY_IMPORT(library, dnnl_engine_destroy);
  ASSAY_IMPORT(library, dnnl_stream_create);
  ASSAY_IMPORT(library, dnnl_stream_wait);
  ASSAY_IMPORT(library, dnnl_stream_destroy);
  ASSAY_IMPORT(library, dnnl_memory_create);
  ASSAY_IMPORT(library, dnnl_memory_destroy);
  ASSAY_IMPORT(library, dnnl_memory_desc_get_size);
  ASSAY_IMPORT(library, dnnl_post_ops_create);
  ASSAY_IMPORT(library, dnnl_post_ops_destroy);
  ASSAY_IMPORT(library, dnnl_primitive_attr_create);
  ASSAY_IMPORT(library, dnnl_primitive_attr_set_fpmath_mode);
  ASSAY_IMPORT(library, dnnl_primitive_attr_set_post_ops);
  ASSAY_IMPORT(library, dnnl_primitive_attr_set_scratchpad_mode);
  ASSAY_IMPORT(library, dnnl_primitive_attr_destroy);
  ASSAY_IMPORT(library, dnnl_reorder_primitive_desc_create);
  ASSAY_IMPORT(library, dnnl_primitive_desc_query);
  ASSAY_IMPORT(library, dnnl_primitive_desc_query_md);
  ASSAY_IMPORT(library, dnnl_primitive_desc_destroy);
  ASSAY_IMPORT(library, dnnl_primitive_create);
  ASSAY_IMPORT(library, dnnl_primitive_execute);
  ASSAY_IMPORT(library, dnnl_primitive_destroy);
  bool is_version_3 = dnnl_version()->major >= 3;
};

const Api& api();

/// A function that only one version has, or has with these parameters.
template <class... Parameters>
auto versioned(const char* name) {
  return api().library.require<dnnl_status_t (*)(Parameters...)>(name);
}

/// Throws Unsupported for what oneDNN has not implemented, and Failed for the rest.
void check(dnnl_status_t status, const char* what);

template <class Object>
using Owned = std::unique_ptr<Object, dnnl_status_t (*)(Object*)>;

/// Calls `create(&object, arguments...)`.
template <class Object, class Create, class... Arguments>
Owned<Object> make(const char* what, dnnl_status_t (*destroy)(Object*), Create create,
                   Arguments... arguments) {
  Object* object = nullptr;
  check(create(&object, arguments...), what);
  return {object, destroy};
}

#if DNNL_VERSION_MAJOR >= 3
using MemoryDesc = dnnl_memory_desc;
#else
using MemoryDesc = dnnl_memory_desc_t;
#endif
using Layout = std::shared_ptr<const MemoryDesc>;
using Dims = std::vector<dnnl_dim_t>;
using Attributes = Owned<dnnl_primitive_attr>;
using Plan = Owned<dnnl_primitive_desc>;

/// With no strides, oneDNN chooses the layout.
Layout make_layout(assay_dtype dtype, const Dims& sizes, const Dims& strides = {});

enum class Eltwise { linear, relu, gelu_tanh };

/// A step after the product, with its first constant.
struct PostOp {
  Eltwise algorithm;
  float alpha = 0;
};

/// No narrower arithmetic than the tensors' type, and a scratchpad that the caller provides.
Attributes strict_attributes(const std::vector<PostOp>& steps = {});

/// Throws Unsupported unless the library has scales by block, and all the types of 8 and 4 bits.
void require_quantisation();

/// The scales of an argument are bound to this, ored with it.
inline constexpr int scales_of_argument = 4096;
/// `mask` has a bit for each axis along which they vary. `group` is empty, or the part of the last
/// two axes that shares a scale.
void set_scales(const Attributes& attributes, int argument, int mask, const Dims& group,
                assay_dtype dtype);
/// Lets floats of the type `to` be multiplied by integers.
void widen_integer_weights(const Attributes& attributes, assay_dtype to);

/// `bias` may be null.
Plan plan_matmul(dnnl_engine_t engine, const Layout& a, const Layout& b, const Layout& bias,
                 const Layout& d, const Attributes& attributes);

Plan plan_convolution(dnnl_engine_t engine, const Layout& x, const Layout& f, const Layout& y,
                      dnnl_dim_t stride, dnnl_dim_t pad, dnnl_dim_t dilation);

/// These three work along the rows of a matrix, and give one of the same layout.
Plan plan_softmax(dnnl_engine_t engine, const Layout& rows);
/// Throws Unsupported for a library that is too old.
Plan plan_rmsnorm(dnnl_engine_t engine, const Layout& rows, assay_dtype weights, float epsilon);
Plan plan_silu(dnnl_engine_t engine, const Layout& rows);

/// Of two matrices of one layout, element by element.
Plan plan_multiply(dnnl_engine_t engine, const Layout& rows);

}  // namespace assay::onednn
