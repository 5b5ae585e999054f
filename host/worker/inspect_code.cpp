#include "host/worker/inspect_code.hpp"

#include "host/registry/code_listener.hpp"

namespace assay::host {
namespace {

/// For `least` to twice that. The clock is read rarely, so that a profile shows only the operation.
TimedSpan repeat_operation(const Measurand& subject, Duration least, SharedStatus& shared_status) {
  const Duration start = Clock::now().time_since_epoch();
  TimedSpan span{start, start};
  for (uint64_t batch = 1; span.to - span.from < least; batch *= 2) {
    shared_status.begin_step("repeating the operation", 2 * least);
    for (uint64_t done = 0; done < batch; ++done) {
      if (subject.restore) subject.restore();
      subject.operation.enqueue();
    }
    subject.device.sync();
    span.to = Clock::now().time_since_epoch();
    span.operations += batch;
  }
  return span;
}

}  // namespace

CodeReport inspect_code(const Order& order, const InspectCode& asked) {
  Order unchecked = order;
  unchecked.assignment.verify = false;
  CodeReport report;
  Round round;
  attempt(round, order.shared_status, [&] {
    std::optional<Setup> setup;
    listen_for_code(report, asked.folder, [&] {
      if (asked.subject.device.is_offline) return enqueue_without_data(unchecked, round);
      setup.emplace(unchecked, round);
    });
    if (setup && asked.repeat_for > Duration{})
      report.repeated = repeat_operation(setup->measurand(), asked.repeat_for, order.shared_status);
  });
  report.status = round.status;
  report.message = round.message;
  return report;
}

}  // namespace assay::host
