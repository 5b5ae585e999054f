// A kernel's whole text, put together from the files of kernels/wgsl.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <assay/tensor.h>

namespace assay::wgsl {

/// A tensor, under the name by which a kernel knows it.
struct Operand {
  const char* name;
  std::optional<assay_tensor> tensor;  ///< An input without one reads as zeros.
  bool is_output = false;
  /// Every run that the kernel gets or puts starts at a multiple of four elements.
  bool is_aligned = true;
};

/// One file's text, by its name without folder or ending.
std::string_view file_named(std::string_view name);

/// The files in order, then what prelude.wgsl promises them: arithmetic in `real`, and functions
/// for each operand. The operands that have tensors are bound in order.
std::string program_of(const std::vector<const char*>& files, const std::vector<Operand>& operands,
                       assay_dtype real);

}  // namespace assay::wgsl
