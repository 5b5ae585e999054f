// A file is named by its key's hash, and holds a checksum of the data, the whole key, and the data.
// So neither two keys with one hash nor a damaged file can give the wrong data.
#include "host/registry/disk_cache.hpp"

#include <assay/error.hpp>

#include "host/system/files.hpp"
#include "host/system/log.hpp"
#include "host/system/places.hpp"

namespace assay::host {
namespace {

std::optional<std::string> file_for(const std::string& shelf, std::string_view key) {
  const auto folder = user_cache_folder();
  return folder ? std::optional(*folder + "/" + shelf + "/" + hash_of(key)) : std::nullopt;
}

std::string header_for(std::string_view key, std::string_view data) {
  return hash_of(data) + std::string(key) + '\0';
}

}  // namespace

std::optional<std::string> load_cached(const std::string& shelf, std::string_view key) {
  const auto file = file_for(shelf, key);
  const auto stored = file ? try_read_file(*file) : std::nullopt;
  const size_t header_bytes = header_for(key, "").size();
  if (!stored || stored->size() < header_bytes) return std::nullopt;
  std::string data = stored->substr(header_bytes);
  if (!stored->starts_with(header_for(key, data))) return std::nullopt;
  return data;
}

void store_cached(const std::string& shelf, std::string_view key, std::string_view data) {
  const auto path = file_for(shelf, key);
  if (!path) return;
  try {
    make_folder(folder_of(*path), /*is_private=*/true);
    write_whole_file(*path, header_for(key, data).append(data), /*is_private=*/true);
  } catch (const Failed& failure) {
    if (logs(LogLevel::verbose)) {
      log(LogLevel::verbose, std::string("not cached: ") + failure.what());
    }
  }
}

}  // namespace assay::host
