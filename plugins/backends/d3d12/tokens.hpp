// HLSL, and the listings of its compilers, as tokens.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "common/words.hpp"

namespace assay::d3d12 {

/// Names, numbers, strings with their quotes, and each other sign by itself. It knows no comments.
Words tokens_of(std::string_view text);

/// The decimal number that follows `prefix`, as in "space1". An integer's suffix may end it.
std::optional<uint32_t> number_after(std::string_view prefix, std::string_view token);

}  // namespace assay::d3d12
