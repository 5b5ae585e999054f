// What must be known of a shader's text before it is compiled.
#pragma once

#include <string>

#include "common/words.hpp"

namespace assay::vulkan {

/// The names that it and the files that it includes declare with a constant_id, under whatever #if.
/// It is in `folder`, and `search` has the folders of -I.
Words specialisation_names(const std::string& text, const std::string& folder, const Words& search);

/// DXC takes `[[vk::push_constant]] Struct name;` for push constants. glslang silently makes a
/// uniform buffer of that, unless it is written as a ConstantBuffer<Struct>, as it is here.
std::string with_push_constant_blocks(std::string hlsl);

}  // namespace assay::vulkan
