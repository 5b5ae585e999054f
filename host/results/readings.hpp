// What a device's sensors said, and its summary over a round. sensors.h names the readings.
#pragma once

#include "host/results/round.hpp"
#include "host/results/trace.hpp"
#include "host/system/record.hpp"

namespace assay::host {

struct Reading {
  std::string device;  ///< "cuda:0"
  Duration at{};       ///< On the clock of TimedSpan.
  Value values{};      ///< Numbers by name. A plugin may add names of its own.
  Words throttle{};    ///< Why its clocks are held down.
  Words warnings{};
  Value units{};     ///< By name, for each number that is a plugin's own. A unit may be empty.
  Words counters{};  ///< Those of a plugin's own numbers that never fall.

  std::optional<double> number(std::string_view name) const {
    return from_value<std::optional<double>>(values[name]);
  }
  std::optional<double> temperature_c() const { return number("temperature_c"); }
  bool has_ecc_errors() const { return number("ecc_uncorrected").value_or(0) > 0; }
  /// Whether it has a counter of the errors that fail a case.
  bool counts_fatal_errors() const;

  ASSAY_FIELDS(device, at, values, throttle, warnings, units, counters)
};

/// A gauge's member of a round's `sensors`.
struct GaugeSummary {
  double min = 0;
  double mean = 0;
  double max = 0;

  static constexpr std::array required_keys{"min", "mean", "max"};
  ASSAY_FIELDS(min, mean, max)
};

/// The numbers of sensors.h.
const Words& standard_readings();
/// Whether it only ever rises, so that only its changes mean something.
bool is_counter(std::string_view reading);
/// Whether a round's `sensors` or `series` has that key for itself.
bool is_reserved_reading(std::string_view name);

/// Takes one device's readings in order, in bounded memory.
class SensorSummary {
 public:
  /// Of those around the span too: they tell a counter's rise, and stand in where it has none.
  void add_outside(const Reading& reading);
  /// Its gauges also go into `trace`, whose time starts at `start`.
  void add(const Reading& reading, Trace& trace, Duration start);

  /// Sets the round's `sensors`, and adds their warnings and the metrics of energy. The round has
  /// its `timed` span. `busy` is the share of that which the operations filled.
  void conclude(Round& round, double busy) const;

  /// In words, if the device has met errors that fail a case.
  std::optional<std::string> new_errors() const;

 private:
  struct Gauge {
    std::string name;
    double min;
    double max;
    double sum = 0;
    double count = 0;
  };
  struct Energy {
    Duration at;
    double joules;
  };

  void note(const Reading& reading);
  void note_counters(const Reading& reading);
  uint64_t rise_of(std::string_view counter) const;
  void add_energy(Round& round, double busy) const;

  uint64_t samples_ = 0;
  std::vector<Gauge> gauges_;
  Words throttle_;
  Words warnings_;
  Words error_warnings_;            ///< Those that came with a new error.
  std::optional<Reading> outside_;  ///< The latest.
  Value units_;
  Value first_counts_;
  Value last_counts_;
  std::optional<Energy> first_energy_;
  std::optional<Energy> last_energy_;
  bool energy_fell_ = false;
};

/// A round's `sensors` and `series`, from the readings around it. A new error fails the round.
void add_readings(Round& round, const std::vector<Reading>& readings);

/// The summaries of two rounds as one.
Value merge_sensors(const Value& one, const Value& other);

}  // namespace assay::host
