#pragma once

#include "host/report/destination.hpp"
#include "host/report/stream.hpp"
#include "host/run/worker.hpp"

namespace assay::host {

/// The way to one reporter, in a worker. Its functions throw Error.
class ReportChannel {
 public:
  ReportChannel(const ReportRequest& request, const char* kind);

  /// It sends to this, and wants what the reporter does.
  Listener listener();
  void send(const char* name, const Value& data);
  /// The report appears only now.
  void finish();
  uint64_t written_bytes() const { return written_bytes_; }

 private:
  void flush();
  void collect();
  void write(const std::string& text);

  Destination destination_;
  Worker worker_;
  Value wants_;
  uint64_t written_bytes_ = 0;
  Words events_;
  size_t unsent_bytes_ = 0;
  bool is_awaited_ = false;  ///< The reporter works on one batch while the next is made.
};

}  // namespace assay::host
