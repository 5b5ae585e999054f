#include "host/run/device_load.hpp"

#include "common/text.hpp"
#include "host/run/request.hpp"
#include "host/system/record.hpp"

namespace assay::host {
namespace {

using namespace std::chrono_literals;

constexpr Duration slice_length = 100ms;
constexpr size_t most_points = 512;

Duration now() { return Clock::now().time_since_epoch(); }

}  // namespace

DeviceLoad::DeviceLoad(WorkerPool& pool, Candidates candidates)
    : pool_(pool),
      candidates_(std::move(candidates)),
      series_(2 * slice_length, most_points),
      times_(slice_length, most_points) {
  prepare();
}

void DeviceLoad::prepare() {
  if (const auto& verdict = planned().verdict) return end_with(round_for(*verdict, {}));
  pool_.worker_for(planned()).send(request_for(CaseTask::sustain, planned()),
                                   planned().settings->timeout);
}

void DeviceLoad::advance(double intensity) {
  if (phase_ == Phase::ended) return;
  try {
    Worker& worker = pool_.worker_for(planned());
    if (phase_ == Phase::running) {
      if (auto slice = worker.hear<Slice>({})) hear(std::move(*slice), intensity);
    } else if (auto round = worker.hear<Round>({})) {
      hear(std::move(*round), intensity);
    }
  } catch (const Error& error) {
    Round lost = round_;
    lost.status = status_for(error);
    lost.message = error.what();
    lost.validation = {};
    end_with(std::move(lost));
  }
}

void DeviceLoad::hear(Slice slice, double intensity) {
  note(slice);
  slice.ending ? end_with(std::move(*slice.ending)) : ask_for_more(intensity);
}

void DeviceLoad::hear(Round round, double intensity) {
  round_ = std::move(round);
  if (phase_ == Phase::preparing && round_.status == Status::ok) {
    phase_ = Phase::running;
    span_.from = span_.to = now();
    return ask_for_more(intensity);
  }
  if (round_.status != Status::skipped || tried_ + 1 == candidates_.size()) return end_with(round_);
  ++tried_;
  round_ = {};
  prepare();
}

void DeviceLoad::ask_for_more(double intensity) {
  if (is_stopping_ && span_.operations > 0) phase_ = Phase::finishing;
  const AnyRequest request =
      phase_ == Phase::finishing ? AnyRequest(FinishLoad{}) : RunSlice{slice_length, intensity};
  pool_.worker_for(planned()).send(request, planned().settings->timeout);
}

void DeviceLoad::note(const Slice& slice) {
  span_.to += slice.elapsed;
  span_.operations += slice.operations;
  busy_ += slice.busy;
  checks_ = slice.checks;
  const Duration at = span_.to - span_.from - slice.elapsed / 2;
  if (slice.operations > 0)
    times_.add(at, "time", to_ns(slice.busy) / static_cast<double>(slice.operations),
               static_cast<double>(slice.operations));

  // A long operation and the rest that follows it span several slices, and make one point.
  const bool is_whole = slice.operations > 0 || recent_.elapsed >= 1s;
  if (is_whole && recent_.elapsed.count() > 0) {
    const Slice past = std::exchange(recent_, {});
    const double per_ns = static_cast<double>(past.operations) / to_ns(past.elapsed);
    const Work work = round_.work.value_or(Work{});
    rates_ = Value::Map{{"busy", to_ns(past.busy) / to_ns(past.elapsed)}};
    if (work.flops > 0) rates_.set("gflops", per_ns * static_cast<double>(work.flops));
    if (work.bytes_moved() > 0) rates_.set("gbps", per_ns * work.bytes_moved());
    for (const auto& [name, value] : rates_.map())
      series_.add(at - slice.elapsed / 2 - past.elapsed / 2, name, value.real(),
                  to_ns(past.elapsed));
  }
  recent_.elapsed += slice.elapsed;
  recent_.busy += slice.busy;
  recent_.operations += slice.operations;
}

void DeviceLoad::take(const Reading& reading) {
  if (reading.temperature_c()) temperature_seen_ = reading.at;
  if (phase_ == Phase::running && reading.at >= span_.from) {
    sensors_.add(reading, series_, span_.from);
  } else {
    sensors_.add_outside(reading);
  }
  if (const auto errors = sensors_.new_errors(); errors && !std::exchange(has_met_errors_, true))
    abort(*errors);
}

bool DeviceLoad::has_lost_temperature_sensor() const {
  return phase_ != Phase::ended && temperature_seen_ && now() - *temperature_seen_ > 3s;
}

void DeviceLoad::abort(const std::string& cause) {
  if (phase_ == Phase::ended) return fail(round_, cause);
  Round round = round_;
  fail(round, cause);
  end_with(std::move(round));
}

void DeviceLoad::end_with(Round round) {
  round_ = std::move(round);
  if (is_fault(round_.status) && span_.operations > 0) {
    round_.message =
        "after " + time_text(to_ns(span_.to - span_.from)) + " of load: " + round_.message;
  }
  phase_ = Phase::ended;
  pool_.dismiss(planned());
}

Round DeviceLoad::round() const {
  Round round = round_;
  round.started = started_;
  if (span_.operations == 0) return round;
  const Duration length = span_.to - span_.from;
  const double busy = to_ns(busy_) / to_ns(length);
  round.took = length;
  round.timed = span_;
  round.converged = phase_ == Phase::ended;
  round.samples_ns = times_.column("time");
  round.series = series_.series();
  round.metrics = Value::Map{{"busy", busy}, {"operations", span_.operations}};
  if (phase_ != Phase::ended && checks_ > 0) round.validation.checks = checks_;
  sensors_.conclude(round, busy);
  return round;
}

}  // namespace assay::host
