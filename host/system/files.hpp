// Files and folders, named by plain text. Failures throw Failed, with the path and the reason.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/words.hpp"
#include "host/system/descriptor.hpp"

namespace assay::host {

/// Stops soon after `limit_bytes`, so that the caller can tell that there was more.
std::string read_to_end(int descriptor, const std::string& name, uint64_t limit_bytes = UINT64_MAX);
std::string read_file(const std::string& path, uint64_t limit_bytes = UINT64_MAX);
std::optional<std::string> try_read_file(const std::string& path);

/// Enough to see a change, and no guard against a forger.
std::string hash_of(std::string_view data);
/// Empty if it cannot be read.
std::string hash_of_file(const std::string& path);

bool exists(const std::string& path);
bool is_file(const std::string& path);
bool is_folder(const std::string& path);
/// The paths in a folder that end with `suffix`, sorted. None if it cannot be read.
Words files_in(const std::string& folder, std::string_view suffix);
/// Makes its parents too.
void make_folder(const std::string& path, bool is_private = false);

/// Makes the names in it outlive a power cut, where the file system can.
void sync_folder(const std::string& path);

std::string folder_of(const std::string& path);
/// Its name without the folder and the extension.
std::string stem_of(const std::string& path);
/// Its name without the folder.
std::string name_in(const std::string& path);
/// The relative path that leads from `folder` to `path`. Both are absolute.
std::string way_from(const std::string& folder, const std::string& path);
/// `path`, taken from `folder` if it is relative.
std::string path_from(const std::string& folder, const std::string& path);
/// With no . or .. in it, and its links as they are.
std::string absolute_path(const std::string& path);
/// Absolute, with links resolved as far as it exists.
std::string real_path(const std::string& path);

/// As a shell would look for it.
std::optional<std::string> find_program(const std::string& name);

void write_whole_file(const std::string& path, std::string_view data, bool is_private = false);

/// A file that appears whole, at `commit`, or not at all.
class WholeFile {
 public:
  explicit WholeFile(const std::string& path, bool is_private = false);
  WholeFile(const WholeFile&) = delete;
  WholeFile& operator=(const WholeFile&) = delete;
  ~WholeFile();

  int descriptor() const { return file_.get(); }
  void commit();

 private:
  std::string path_;
  std::string draft_;
  Descriptor file_;
};

}  // namespace assay::host
