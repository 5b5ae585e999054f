#include "host/report/channel.hpp"

#include "host/results/packing.hpp"
#include "host/system/record.hpp"

namespace assay::host {
namespace {

constexpr Duration step_limit = std::chrono::seconds(60);
constexpr size_t batch_bytes = 64 << 10;  // It fits into the socket, so sending does not wait.

}  // namespace

ReportChannel::ReportChannel(const ReportRequest& request, const char* kind) : destination_(request.path) {
  const Value wants = worker_.ask(Value::Map{{"do", "open_report"},
                                             {"table", to_value(request.reporter->table)},
                                             {"kind", kind},
                                             {"options", request.options},
                                             {"flags", destination_.flags()}},
                                  step_limit);
  if (wants.type() != ASSAY_VALUE_MAP) return;
  wants_samples_ = wants["samples"] == true;
  if (wants["log_level"].is_text()) log_level_ = enum_named<LogLevel>(wants["log_level"].text()).value_or(log_level_);
}

void ReportChannel::send(const char* name, const Value& data) {
  pack(name, events_);
  pack(data, events_);
  if (events_.size() >= batch_bytes) flush();
}

void ReportChannel::finish() {
  flush();
  collect();
  destination_.write(worker_.ask(Value::Map{{"do", "close_report"}}, step_limit).text());
  destination_.commit();
}

void ReportChannel::flush() {
  collect();
  worker_.send(Value::Map{{"do", "events"}, {"events", std::exchange(events_, {})}}, step_limit);
  is_awaited_ = true;
}

void ReportChannel::collect() {
  if (std::exchange(is_awaited_, false)) destination_.write(worker_.answer().text());
}

}  // namespace assay::host
