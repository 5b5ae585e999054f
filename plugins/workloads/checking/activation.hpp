// The references of activation functions, each with the error that good float code may make.
#pragma once

#include <algorithm>

#include <assay/tally.hpp>

namespace assay {

inline Expected expected_relu(Expected x) { return {std::max(x.value, 0.0), x.bound}; }

/// The relative error that PTX allows `tanh.approx.f32`, the hardware's tanh on NVIDIA's cards.
constexpr double hardware_tanh_error = 0x1p-11;

/// The tanh form. `tanh_error` is the share by which the kernel's tanh may be off.
Expected expected_gelu(Expected x, double roundoff, double tanh_error);

Expected expected_silu(Expected x, double roundoff, double tanh_error);

/// GPUs compute 2^(x log2 e), and the rounding of that product costs in proportion to |x|.
Expected expected_exp(double x, double roundoff);

}  // namespace assay
