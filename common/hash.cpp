#include "common/hash.hpp"

#include <fstream>

#include <fmt/core.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace assay {

uint64_t hash64(std::string_view data, uint64_t seed) {
  return XXH64(data.data(), data.size(), seed);
}

std::string hash_text(std::string_view data) { return fmt::format("{:016x}", hash64(data)); }

std::string hash_of_file(const std::string& path) {
  XXH64_state_t state;
  XXH64_reset(&state, 0);
  std::ifstream file(path, std::ios::binary);
  std::string part(size_t{1} << 16, '\0');
  while (file) {
    file.read(part.data(), std::ssize(part));
    XXH64_update(&state, part.data(), static_cast<size_t>(file.gcount()));
  }
  if (!file.eof()) return "";
  return fmt::format("{}{:016x}", file_hash_prefix, XXH64_digest(&state));
}

std::string fnv1a_text(std::string_view data) {
  uint64_t bits = 0xcbf29ce484222325U;
  for (const char byte : data) bits = (bits ^ static_cast<unsigned char>(byte)) * 0x100000001b3U;
  return fmt::format("{:016x}", bits);
}

}  // namespace assay
