// Where a report goes. It gets there whole, or not at all.
#pragma once

#include <optional>
#include <string>

#include "host/system/files.hpp"

namespace assay::host {

/// An empty path is standard output. Failures throw Failed.
class Destination {
 public:
  explicit Destination(std::string path);

  /// reporter.h's ASSAY_OUTPUT flags.
  uint64_t flags() const;
  void write(std::string_view data) const;
  void commit();

 private:
  std::string what() const;

  std::string path_;
  std::optional<WholeFile> file_;
  Descriptor spool_;  ///< For what cannot be replaced by renaming: a stream, a pipe, a device.
};

/// Throws Failed if it can be known now that no report could be written there.
void require_writable(const std::string& path);

}  // namespace assay::host
