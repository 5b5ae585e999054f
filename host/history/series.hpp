// Saved runs, rearranged as a series of observations for each case on each device.
#pragma once

#include <ctime>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "common/words.hpp"
#include "host/results/result.hpp"

namespace assay::host {

/// By name, what a time was measured with: a driver, a library, a knob.
using Properties = std::vector<std::pair<std::string, std::string>>;

struct HistoryRun {
  std::string path;
  std::string started;
  std::string machine;
  std::string suite;
  std::string commit;
  bool complete = false;

  std::time_t seconds = 0;
  uint64_t fingerprint = 0;  ///< Of its times. Two copies of a run have the same.
  bool is_filtered = false;
  const Properties* properties = nullptr;
  Words slots{};  ///< Those of its devices.
};

/// Its pointers lead into the SeriesCollector, which keeps each distinct value once.
struct Observation {
  size_t run = 0;
  Status status = Status::ok;
  double time_ns = 0;       ///< 0 if it has none.
  double reference_ns = 0;  ///< The reference kernel's, or 0.
  uint64_t threads = 0;
  const std::string* id = nullptr;
  const std::string* solution = nullptr;  ///< With the knobs that its id has.
  const std::string* message = nullptr;
  const std::string* slot =
      nullptr;  ///< Where the device is. A card that replaces it has the same.
  const Properties* of_case = nullptr;
  const Properties* of_device = nullptr;
};

/// From the oldest to the newest, and never empty.
using Series = std::vector<Observation>;

struct RunSeries {
  std::vector<HistoryRun> runs;  ///< From the oldest to the newest.
  std::vector<Series> series;
  size_t copies = 0;  ///< Runs that were there more than once.
};

class SeriesCollector {
 public:
  /// With `any_machine`, the devices of one model and index are one, whichever machine has them.
  explicit SeriesCollector(bool any_machine) : any_machine_(any_machine) {}

  /// In any order. Throws Failed for a run that has no place in a history.
  void add(const std::string& path, const RunResults& results);
  /// The result must not outlive this.
  RunSeries finish();

 private:
  struct Device {
    std::string key;
    const std::string* slot = nullptr;
    const Properties* properties = nullptr;
  };

  Device identify(const RunHeader& run, const RunDevice& device);
  Observation observe(const Result& result, const Device& device);
  const std::string* kept(const std::string& text) { return &*texts_.insert(text).first; }
  const Properties* kept(const Properties& list) { return &*properties_.insert(list).first; }

  bool any_machine_;
  std::vector<HistoryRun> runs_;
  std::map<std::string, Series> series_;  ///< By device and case, whatever its knobs.
  std::set<std::string> texts_;
  std::set<Properties> properties_;
};

/// Empty if it has none of that name.
std::string property_of(const Properties& properties, std::string_view name);

}  // namespace assay::host
