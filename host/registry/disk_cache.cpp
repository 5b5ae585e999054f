// A file is named by its key's hash, and holds a checksum of the data, the whole key, and the data.
// So neither two keys with one hash nor a damaged file can give the wrong data.
#include "host/registry/disk_cache.hpp"

#include <algorithm>
#include <tuple>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <assay/error.hpp>

#include "common/hash.hpp"
#include "host/suite/quantity.hpp"
#include "host/system/files.hpp"
#include "host/system/log.hpp"
#include "host/system/standard_paths.hpp"

namespace assay::host {
namespace {

constexpr uint64_t usual_limit_bytes = uint64_t{1} << 30;
constexpr uint64_t block_bytes = 4096;

std::optional<std::string> file_for(const std::string& shelf, const std::string& name) {
  const auto folder = user_cache_folder();
  return folder ? std::optional(*folder + "/" + shelf + "/" + name) : std::nullopt;
}

std::string header_for(std::string_view key, std::string_view data) {
  return hash_text(data) + std::string(key) + '\0';
}

uint64_t read_limit_bytes() {
  const auto text = environment("ASSAY_CACHE_SIZE");
  if (!text) return usual_limit_bytes;
  try {
    const int64_t bytes = parse_integer(*text, Counting::bytes);
    if (bytes < 0) throw Invalid("it must be 0 or more");
    return static_cast<uint64_t>(bytes);
  } catch (const Invalid& fault) {
    log(LogLevel::terse,
        std::string("warning: ASSAY_CACHE_SIZE is taken as 1GiB: ") + fault.what());
    return usual_limit_bytes;
  }
}

uint64_t blocks_for(uint64_t bytes) { return (bytes + block_bytes - 1) / block_bytes; }

/// Removes the files that were used longest ago, until the rest fit.
void evict(const std::string& folder, uint64_t most_blocks) {
  std::vector<std::tuple<time_t, long, uint64_t, std::string>> files;
  for (const std::string& path : files_in(folder, "")) {
    struct stat about {};
    if (lstat(path.c_str(), &about) != 0) continue;
    files.emplace_back(about.st_mtim.tv_sec, about.st_mtim.tv_nsec,
                       blocks_for(static_cast<uint64_t>(about.st_size)), path);
  }
  std::ranges::sort(files, std::greater());
  uint64_t blocks = 0;
  for (const auto& [seconds, nanoseconds, its_blocks, path] : files) {
    blocks += its_blocks;
    if (blocks > most_blocks) unlink(path.c_str());
  }
}

/// Listing a full shelf costs more than a compile. So each process appends a byte to a tally for
/// each block that it stores, and the shelf is cut to nine tenths once a tenth has been stored.
void keep_within(const std::string& folder, uint64_t limit_blocks, uint64_t stored_blocks) {
  const std::string path = folder + ".tally";
  const bool is_counted = exists(path);
  const Descriptor tally(open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600), path);
  write_all(tally.get(), std::string(stored_blocks, '.'), path);
  const uint64_t tenth = limit_blocks / 10;
  if (is_counted && static_cast<uint64_t>(lseek(tally.get(), 0, SEEK_END)) <= tenth) return;
  if (ftruncate(tally.get(), 0) != 0) fail_system(path);
  evict(folder, limit_blocks - tenth);
}

void store(const std::string& shelf, const std::string& name, std::string_view entry,
           void (*write)(const std::string& path, std::string_view data)) {
  static const uint64_t limit_blocks = read_limit_bytes() / block_bytes;
  const auto path = file_for(shelf, name);
  if (!path) return;
  try {
    if (blocks_for(entry.size()) > limit_blocks / 2)
      throw Failed("it would take more than half of ASSAY_CACHE_SIZE");
    make_folder(folder_of(*path), /*is_private=*/true);
    write(*path, entry);
    keep_within(folder_of(*path), limit_blocks, blocks_for(entry.size()));
  } catch (const Failed& failure) {
    if (logs(LogLevel::verbose)) {
      log(LogLevel::verbose, std::string("not cached: ") + failure.what());
    }
  }
}

}  // namespace

std::optional<std::string> find_cached_file(const std::string& shelf, const std::string& name) {
  auto file = file_for(shelf, name);
  if (!file || !is_file(*file)) return std::nullopt;
  utimensat(AT_FDCWD, file->c_str(), nullptr, 0);  // Eviction goes by this time.
  return file;
}

std::optional<std::string> load_cached(const std::string& shelf, std::string_view key) {
  const auto file = find_cached_file(shelf, hash_text(key));
  if (!file) return std::nullopt;
  const auto stored = try_read_file(*file);
  const size_t header_bytes = header_for(key, "").size();
  if (!stored || stored->size() < header_bytes) return std::nullopt;
  std::string data = stored->substr(header_bytes);
  if (!stored->starts_with(header_for(key, data))) return std::nullopt;
  return data;
}

void store_cached(const std::string& shelf, std::string_view key, std::string_view data) {
  // The checksum makes a miss of a half-written file, so the write need not wait for the disk.
  store(shelf, hash_text(key), header_for(key, data).append(data), write_file);
}

void store_cached_file(const std::string& shelf, const std::string& name, std::string_view entry) {
  store(shelf, name, entry, [](const std::string& path, std::string_view data) {
    write_file_atomically(path, data, /*is_private=*/true);
  });
}

}  // namespace assay::host
