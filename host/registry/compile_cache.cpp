// A file is named by its key's hash, and holds a checksum of the code, the whole key, and the code.
// So neither two keys with one hash nor a damaged file can give the wrong code.
#include "host/registry/compile_cache.hpp"

#include <fmt/core.h>

#include <assay/error.hpp>

#include "host/system/files.hpp"
#include "host/system/log.hpp"
#include "host/system/places.hpp"

namespace assay::host {
namespace {

std::string hash_of(std::string_view data) {
  return fmt::format("{:016x}", std::hash<std::string_view>()(data));
}

std::optional<std::string> file_for(std::string_view key) {
  const auto folder = user_cache_folder();
  return folder ? std::optional(*folder + "/compiled/" + hash_of(key)) : std::nullopt;
}

std::string header_for(std::string_view key, std::string_view code) {
  return hash_of(code) + std::string(key) + '\0';
}

}  // namespace

std::optional<std::string> load_compiled(std::string_view key) {
  const auto file = file_for(key);
  const auto stored = file ? try_read_file(*file) : std::nullopt;
  const size_t header_bytes = header_for(key, "").size();
  if (!stored || stored->size() < header_bytes) return std::nullopt;
  std::string code = stored->substr(header_bytes);
  if (!stored->starts_with(header_for(key, code))) return std::nullopt;
  return code;
}

void store_compiled(std::string_view key, std::string_view code) {
  const auto path = file_for(key);
  if (!path) return;
  try {
    make_folder(folder_of(*path), /*is_private=*/true);
    WholeFile file(*path, /*is_private=*/true);
    write_all(file.descriptor(), header_for(key, code).append(code), "cannot write " + *path);
    file.commit();
  } catch (const Failed& failure) {
    if (logs(LogLevel::verbose)) {
      log(LogLevel::verbose, std::string("compiled code is not cached: ") + failure.what());
    }
  }
}

}  // namespace assay::host
