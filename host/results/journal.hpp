// The only record of a run: JSON Lines, appended as it goes. docs/results.md has the format.
#pragma once

#include <vector>

#include "common/descriptor.hpp"
#include "host/results/case.hpp"
#include "host/results/round.hpp"
#include "host/system/clock.hpp"
#include "host/system/record.hpp"

namespace assay::host {

inline constexpr uint64_t journal_format = 1;

/// The best rate that a probe reached on a device.
struct MeasuredCeiling {
  std::string device;  ///< "cpu:0"
  std::optional<uint64_t> threads;
  std::string fact;  ///< The fact that would state it: "peak_gbps", "peak_gflops_f32".
  double rate = 0;
  std::string source;

  ASSAY_FIELDS(device, threads, fact, rate, source)
};

/// The end of the search for one problem on one device.
struct SearchRecord {
  std::string id;         ///< Its cases' contest.
  double candidates = 0;  ///< How many there were to choose from.
  uint64_t tried = 0;
  Duration took{};
  Value budget{};  ///< This and the order are the run's, unless it was resumed with others.
  Value search{};

  ASSAY_FIELDS(id, budget, search, candidates, tried, took)
};

struct RecordedCase {
  Case about;
  std::vector<Round> rounds;
};

struct RecordedRun {
  Value run;
  bool complete = false;
  std::vector<RecordedCase> cases;  ///< In the plan's order.
  std::vector<MeasuredCeiling> ceilings;
  std::vector<SearchRecord> searches{};
};

/// What a crash or a power cut leaves is passed over: a last line that was cut off, and lines with
/// zeros in them. Throws Failed, naming the line, for any other damage.
RecordedRun read_journal(int descriptor, const std::string& name);

/// Failures throw Failed.
class Journal {
 public:
  /// One that lasts as long as this object.
  Journal();
  /// In a new file; or it `resumes` one, after its last whole line. No other process may be writing
  /// it.
  explicit Journal(const std::string& path, bool resumes = false);

  void begin(const Value& run);
  /// Says that it goes on after a break.
  void resume();
  void add(const Case& about, const Round& round);
  void add(const MeasuredCeiling& ceiling);
  void add(const SearchRecord& search);
  /// Says that every round is there.
  void end();
  /// Makes all of it outlive a power cut. Adding does that too, but once a second at most.
  void sync();

  RecordedRun read() const { return read_journal(file_.get(), name_); }

 private:
  void require_own() const;
  void drop_cut_line();
  void append(const Value& record);

  std::string name_;
  Descriptor file_;
  Clock::time_point synced_ = Clock::now();
};

}  // namespace assay::host
