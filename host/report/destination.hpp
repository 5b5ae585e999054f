// Where a report goes. It gets there whole, or not at all.
#pragma once

#include <optional>
#include <string>

#include "host/report/request.hpp"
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
  std::optional<AtomicFile> file_;
  Descriptor spool_;  ///< For what cannot be replaced by renaming: a stream, a pipe, a device.
};

/// Throws InputError if it can be known now that a report could not be written, or would replace
/// one of the `journals`, or a saved run's results. Only the results of `own_journal` may be
/// written again.
void require_writable(const std::vector<ReportRequest>& reports, const Words& journals,
                      const std::string& own_journal = "");

}  // namespace assay::host
