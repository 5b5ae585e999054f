#pragma once

#include "host/report/destination.hpp"
#include "host/run/worker.hpp"

namespace assay::host {

/// The way to one reporter, in a worker. Its functions throw Error.
class ReportChannel {
 public:
  ReportChannel(const ReportRequest& request, const char* kind);

  bool wants_samples() const { return wants_samples_; }
  bool wants(LogLevel level) const { return level <= log_level_; }

  void send(const char* name, const Value& data = Value::Map{});
  /// The report appears only now.
  void finish();

 private:
  void flush();
  void collect();

  Destination destination_;
  Worker worker_;
  bool wants_samples_ = false;
  LogLevel log_level_ = LogLevel::error;
  std::string events_;
  bool is_awaited_ = false;  ///< The reporter works on one batch while the next is made.
};

}  // namespace assay::host
