#include "vector.hpp"

#include <array>

#include <assay/dtype.hpp>

#include "choice.hpp"

namespace assay {
namespace {

constexpr std::array op_names{"copy", "scale", "add", "triad", "relu", "gelu",
                              "silu", "exp",   "dot", "sum",   "max"};

}  // namespace

const char* name_of(VectorOp op) { return op_names.at(static_cast<size_t>(op)); }

VectorParams::VectorParams(const Value& params)
    : dtype(dtype_named(params["dtype"].text())),
      n(params["n"].count()),
      op(choice_named<VectorOp>(op_names, params["op"].otherwise("add").text())) {}

}  // namespace assay
