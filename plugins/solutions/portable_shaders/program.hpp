// A kernel's whole text, put together from the files of kernels/wgsl or kernels/hlsl.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <assay/tensor.h>

namespace assay::portable_shaders {

/// A kernel in GLSL builds on the files in HLSL.
enum class Language { wgsl, hlsl, glsl };

/// As a backend lists it, which is also how its files end.
const char* name_of(Language language);

/// A tensor, under the name by which a kernel knows it.
struct Operand {
  const char* name;
  std::optional<assay_tensor> tensor;  ///< An input without one reads as zeros.
  bool is_output = false;
  /// Every run that the kernel gets or puts starts at a multiple of four elements.
  bool is_aligned = true;
};

/// The runs of such a tensor start at multiples of four within lines that start `pitch` apart.
inline Operand input(const char* name, const std::optional<assay_tensor>& tensor,
                     uint64_t pitch = 0) {
  return {.name = name, .tensor = tensor, .is_output = false, .is_aligned = pitch % 4 == 0};
}
inline Operand output(const char* name, const assay_tensor& tensor, uint64_t pitch = 0) {
  return {.name = name, .tensor = tensor, .is_output = true, .is_aligned = pitch % 4 == 0};
}

/// The files, by their names without folder or ending; the last is the kernel. With `real`, they
/// follow what the prelude promises them: arithmetic in that type, and functions for each operand.
/// The operands that have tensors are bound in order.
std::string program_of(Language language, const std::vector<const char*>& files,
                       const std::vector<Operand>& operands, std::optional<assay_dtype> real);

}  // namespace assay::portable_shaders
