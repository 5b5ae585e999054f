// What the host adds to common/files.hpp: writes that survive a crash.
#pragma once

#include <string>
#include <string_view>

#include "common/files.hpp"

namespace assay::host {

/// Makes the names in it outlive a power cut, where the file system can.
void sync_folder(const std::string& path);

void write_file_atomically(const std::string& path, std::string_view data, bool is_private = false);

/// A file that appears whole, at `commit`, or not at all.
class AtomicFile {
 public:
  explicit AtomicFile(const std::string& path, bool is_private = false);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  int descriptor() const { return file_.get(); }
  void commit();

 private:
  std::string path_;
  std::string draft_;
  Descriptor file_;
};

}  // namespace assay::host
