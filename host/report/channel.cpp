#include "host/report/channel.hpp"

#include "host/system/record.hpp"
#include "host/worker/open_report.hpp"
#include "host/worker/protocol.hpp"

namespace assay::host {
namespace {

constexpr Duration step_limit = std::chrono::seconds(60);
constexpr size_t batch_bytes = 64 << 10;  // It fits into the socket, so sending does not wait.

}  // namespace

ReportChannel::ReportChannel(const ReportRequest& request, const char* kind)
    : destination_(request.path) {
  wants_ =
      worker_.ask(StartReport{request.reporter->table, kind, request.options, destination_.flags()},
                  step_limit);
  if (wants_.type() != ASSAY_VALUE_MAP) wants_ = {};
}

Listener ReportChannel::listener() {
  const auto level =
      enum_named<LogLevel>(wants_["log_level"].is_text() ? wants_["log_level"].text() : "");
  return {[this](const char* name, const Value& data) { send(name, data); },
          wants_["samples"] == true, level.value_or(LogLevel::error)};
}

void ReportChannel::write(const std::string& text) {
  destination_.write(text);
  written_bytes_ += text.size();
}

void ReportChannel::send(const char* name, const Value& data) {
  unsent_bytes_ += events_.emplace_back(packed_event(name, data)).size();
  if (unsent_bytes_ >= batch_bytes) flush();
}

void ReportChannel::finish() {
  flush();
  collect();
  write(worker_.ask(FinishReport{}, step_limit));
  destination_.commit();
}

void ReportChannel::flush() {
  collect();
  worker_.send(ReportEvents{std::exchange(events_, {})}, step_limit);
  unsent_bytes_ = 0;
  is_awaited_ = true;
}

void ReportChannel::collect() {
  if (std::exchange(is_awaited_, false)) write(worker_.answer<ReportEvents::Answer>());
}

}  // namespace assay::host
