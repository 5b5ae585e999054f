#include "common/hash.hpp"

#include <fmt/core.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace assay {

uint64_t hash64(std::string_view data, uint64_t seed) {
  return XXH64(data.data(), data.size(), seed);
}

std::string hash_text(std::string_view data) { return fmt::format("{:016x}", hash64(data)); }

}  // namespace assay
