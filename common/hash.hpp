// xxHash, for keys and checksums that are stored: it is the same in every build. It is no defence
// against someone who wants two inputs to collide.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace assay {

uint64_t hash64(std::string_view data, uint64_t seed = 0);

/// The same as 16 hexadecimal digits.
std::string hash_text(std::string_view data);

}  // namespace assay
