// A shader's text and the headers that it may include, under whatever #if, as glslc must get them.
#pragma once

#include <map>
#include <string>

#include "common/words.hpp"

namespace assay::vulkan {

/// Its texts have no byte-order mark, no backslash in an #include and no #pragma once, which
/// glslang does not know. In HLSL, DXC's `[[vk::push_constant]] Struct name;` has become a
/// ConstantBuffer<Struct>, or glslang would silently make a uniform buffer of it.
struct ShaderText {
  /// The source is in `folder`, and `search` has the folders of -I. All are absolute.
  ShaderText(std::string_view source, const std::string& folder, const Words& search);

  std::string text;
  std::map<std::string, std::string> headers;  ///< Each one's path, and its text.
  bool has_changed_header = false;             ///< One's text is not that of its file.
  Words constants;                             ///< The names that have a constant_id.
};

}  // namespace assay::vulkan
