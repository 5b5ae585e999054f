#pragma once

#include <string>

#include <assay/reporter.h>
#include <assay/value.hpp>

#include "common/words.hpp"

namespace assay::host {

/// An event of reporter.h, as `OpenReport::send` takes it.
std::string packed_event(std::string_view name, const Value& data);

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
  std::string send(const Words& events);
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
