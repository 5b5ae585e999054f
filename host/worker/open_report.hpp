#pragma once

#include <string>

#include <assay/reporter.h>
#include <assay/value.hpp>

namespace assay::host {

/// A reporter at work. Each call returns what it has written since the last one, or throws.
class OpenReport {
 public:
  OpenReport(const assay_reporter& reporter, const std::string& kind, const Value& options,
             uint64_t flags);
  OpenReport(const OpenReport&) = delete;
  OpenReport& operator=(const OpenReport&) = delete;
  ~OpenReport();

  /// What reporter.h's `open` gave.
  const Value& wants() const { return wants_; }
  /// The name and the data of each, packed.
  std::string send(std::string_view events);
  std::string close();

 private:
  const assay_reporter& reporter_;
  std::string written_;
  assay_output output_;
  assay_report* report_ = nullptr;
  Value wants_;
  bool is_open_ = true;
};

}  // namespace assay::host
