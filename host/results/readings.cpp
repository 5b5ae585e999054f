#include "host/results/readings.hpp"

#include <algorithm>

#include "host/measure/statistics.hpp"
#include "host/system/record.hpp"

namespace assay::host {
namespace {

using namespace std::chrono_literals;

/// Some counters of energy move only ten times a second.
constexpr Duration shortest_for_energy = 1s;
/// Below this, too much of the energy went into flushes and waits to charge it to the operations.
constexpr double least_busy_for_energy = 0.9;

bool is_uncorrected(std::string_view reading) { return reading.ends_with("_uncorrected"); }

/// Of the standard readings. A plugin's own is a counter if it says so, whatever its name.
bool counts_errors(std::string_view reading) {
  return reading == "ecc_corrected" || reading == "ecc_uncorrected" || reading == "xid_errors";
}

bool is_gauge(const Reading& reading, const std::string& name) {
  return !is_counter(name) && !contains(reading.counters, name);
}

/// It is exact for integers, which may be too large for a double.
Value rise_between(const Value& first, const Value& last) {
  const auto is_count = [](const Value& it) { return it.is_integer() && it.real() >= 0; };
  if (!is_count(first) || !is_count(last)) return std::max(last.real() - first.real(), 0.0);
  return last.count() - std::min(first.count(), last.count());
}

void add_words(Words& to, const Words& words) {
  constexpr size_t most = 16;
  for (const std::string& word : words) {
    if (to.size() < most) add_once(to, word);
  }
}

GaugeSummary merge_gauges(GaugeSummary one, double weight, GaugeSummary other,
                          double other_weight) {
  return {std::min(one.min, other.min),
          (one.mean * weight + other.mean * other_weight) / (weight + other_weight),
          std::max(one.max, other.max)};
}

}  // namespace

bool Reading::counts_fatal_errors() const {
  return number("ecc_uncorrected") || number("xid_errors") ||
         std::ranges::any_of(counters,
                             [&](auto& name) { return is_uncorrected(name) && number(name); });
}

const Words& standard_readings() {
  static const Words names = split(
      "temperature_c power_w fan_percent fan_rpm memory_used_bytes core_clock_mhz soc_clock_mhz "
      "memory_clock_mhz max_core_clock_mhz utilisation energy_j ecc_corrected ecc_uncorrected "
      "xid_errors other_processes",
      ' ');
  return names;
}

bool is_counter(std::string_view reading) {
  return reading == "energy_j" || counts_errors(reading);
}

bool is_reserved_reading(std::string_view name) {
  return name == "samples" || name == "units" || name == "time_s";
}

void SensorSummary::note_counters(const Reading& reading) {
  for (const auto& [name, unit] : reading.units.map()) units_.set(name, unit);
  for (const auto& [name, value] : reading.values.map()) {
    if (!counts_errors(name) && !contains(reading.counters, name)) continue;
    if (!first_counts_.has(name)) first_counts_.set(name, value);
    const bool has_risen = last_counts_.has(name) && value.real() > last_counts_[name].real();
    if (has_risen && (counts_errors(name) || is_uncorrected(name)))
      add_words(error_warnings_, reading.warnings);
    last_counts_.set(name, value);
  }
}

uint64_t SensorSummary::rise_of(std::string_view counter) const {
  if (!last_counts_.has(counter)) return 0;
  return static_cast<uint64_t>(rise_between(first_counts_[counter], last_counts_[counter]).real());
}

std::optional<std::string> SensorSummary::new_errors() const {
  Words errors;
  if (const uint64_t count = rise_of("ecc_uncorrected"); count > 0)
    errors.push_back(counted(count, "new uncorrectable ECC error"));
  if (const uint64_t count = rise_of("xid_errors"); count > 0)
    errors.push_back(counted(count, "new Xid error"));
  for (const std::string& name : keys_of(last_counts_)) {
    if (is_uncorrected(name) && name != "ecc_uncorrected" && rise_of(name) > 0)
      errors.push_back(counted(rise_of(name), "new error") + " in " + name);
  }
  if (errors.empty()) return std::nullopt;
  return "the device reported " + join(errors, " and ") + "; " +
         (error_warnings_.empty() ? "see the kernel's log" : join(error_warnings_, "; "));
}

void SensorSummary::add_outside(const Reading& reading) {
  note_counters(reading);
  outside_ = reading;
}

void SensorSummary::note(const Reading& reading) {
  add_words(throttle_, reading.throttle);
  add_words(warnings_, reading.warnings);
  for (const auto& [name, value] : reading.values.map()) {
    if (!is_gauge(reading, name)) continue;
    auto gauge = std::ranges::find(gauges_, name, &Gauge::name);
    if (gauge == gauges_.end()) gauge = gauges_.insert(gauge, {name, value.real(), value.real()});
    gauge->min = std::min(gauge->min, value.real());
    gauge->max = std::max(gauge->max, value.real());
    gauge->sum += value.real();
    ++gauge->count;
  }
}

void SensorSummary::add(const Reading& reading, Trace& trace, Duration start) {
  ++samples_;
  note(reading);
  note_counters(reading);
  for (const auto& [name, value] : reading.values.map()) {
    const bool moves =
        is_gauge(reading, name) && name != "max_core_clock_mhz" && name != "other_processes";
    if (moves) trace.add(reading.at - start, name, value.real());
  }
  const auto joules = reading.number("energy_j");
  if (!joules) return;
  energy_fell_ = energy_fell_ || (last_energy_ && *joules < last_energy_->joules);
  last_energy_ = {reading.at, *joules};
  if (!first_energy_) first_energy_ = last_energy_;
}

void SensorSummary::add_energy(Round& round, double busy) const {
  if (!first_energy_ || !last_energy_ || !round.timed ||
      last_energy_->at - first_energy_->at < shortest_for_energy)
    return;
  // The ends of the span lie between readings, and are taken to be like the rest. More is a guess.
  const Duration unseen =
      (round.timed->to - round.timed->from) - (last_energy_->at - first_energy_->at);
  if (energy_fell_ ||
      unseen > std::max<Duration>(700ms, (round.timed->to - round.timed->from) / 100))
    return;
  const double share_seen =
      to_ns(last_energy_->at - first_energy_->at) / to_ns(round.timed->to - round.timed->from);
  const double joules = (last_energy_->joules - first_energy_->joules) / share_seen;
  if (joules <= 0) return;
  round.sensors.set("energy_j", joules);
  if (busy < least_busy_for_energy || round.timed->operations == 0) return;
  const double each = joules / static_cast<double>(round.timed->operations);
  round.metrics.set("joules_per_op", each);
  if (round.work && round.work->flops > 0)
    round.metrics.set("gflops_per_watt", static_cast<double>(round.work->flops) / each / 1e9);
}

void SensorSummary::conclude(Round& round, double busy) const {
  if (samples_ == 0 && !outside_) return;
  SensorSummary whole = *this;
  if (samples_ == 0) {
    // These two change within milliseconds, so a reading from beside the span says nothing of it.
    whole.note(*outside_);
    std::erase_if(whole.gauges_, [](const Gauge& each) {
      return each.name == "power_w" || each.name == "utilisation";
    });
  }
  round.sensors = Value::Map{{"samples", samples_}};
  for (const Gauge& gauge : whole.gauges_) {
    const double mean = std::clamp(gauge.sum / gauge.count, gauge.min, gauge.max);
    round.sensors.set(gauge.name, to_value(GaugeSummary{gauge.min, mean, gauge.max}));
  }
  for (const auto& [name, last] : last_counts_.map())
    round.sensors.set(
        name, counts_errors(name) ? rise_of(name) : rise_between(first_counts_[name], last));
  if (!units_.is_null()) round.sensors.set("units", units_);
  if (!whole.throttle_.empty()) round.sensors.set("throttle", to_value(whole.throttle_));
  for (const std::string& warning : whole.warnings_) add_once(round.warnings, warning);
  add_energy(round, busy);
}

void add_readings(Round& round, const std::vector<Reading>& readings) {
  const auto span = round.samples_ns.empty() ? std::nullopt : round.timed;
  SensorSummary summary;
  Trace trace(50ms, 64);
  for (const Reading& reading : readings) {
    if (span && reading.at >= span->from && reading.at <= span->to) {
      summary.add(reading, trace, span->from);
    } else {
      summary.add_outside(reading);
    }
  }
  if (span) {
    round.series = trace.series();
    summary.conclude(round, mean(round.samples_ns) * static_cast<double>(span->operations) /
                                to_ns(span->to - span->from));
  }
  if (const auto errors = summary.new_errors()) fail(round, *errors);
}

Value merge_sensors(const Value& one, const Value& other) {
  if (one.is_null() || other.is_null()) return one.otherwise(other);
  const auto weight_of = [](const Value& summary) {
    return std::max(summary["samples"].real(), 1.0);
  };
  Value merged = one;
  for (const auto& [name, value] : other.map()) {
    if (name == "throttle") {
      auto reasons = from_value<Words>(one[name]);
      add_words(reasons, from_value<Words>(value));
      merged.set(name, to_value(reasons));
    } else if (!one.has(name)) {
      merged.set(name, value);
    } else if (name == "units") {
      Value units = one[name];
      for (const auto& [reading, unit] : value.map()) units.set(reading, unit);
      merged.set(name, std::move(units));
    } else if (value.is_number()) {
      merged.set(name, value.is_integer() && one[name].is_integer()
                           ? Value(one[name].count() + value.count())
                           : one[name].real() + value.real());
    } else {
      merged.set(name, to_value(merge_gauges(from_value<GaugeSummary>(one[name]), weight_of(one),
                                             from_value<GaugeSummary>(value), weight_of(other))));
    }
  }
  // The energy of some rounds is not that of all.
  Value::Map members = merged.map();
  std::erase_if(members, [&](const auto& member) {
    return member.first == "energy_j" && !(one.has(member.first) && other.has(member.first));
  });
  return members;
}

}  // namespace assay::host
