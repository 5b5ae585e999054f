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

/// Says which function made a file's hash, as runs and tuning records keep those for years.
inline constexpr std::string_view file_hash_prefix = "xxh64:";

/// The prefix and the hash of its contents. Empty if it cannot be read.
std::string hash_of_file(const std::string& path);

/// FNV-1a, as 16 hexadecimal digits. It is only for what must agree with release 0.1.0: the names
/// of device locks and of profiles' files, and the hashes in a run that is resumed.
std::string fnv1a_text(std::string_view data);

}  // namespace assay
