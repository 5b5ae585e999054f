// The record of a run: JSON Lines, appended as it goes. docs/results.md has the format.
#pragma once

#include <vector>

#include "common/descriptor.hpp"
#include "host/results/case.hpp"
#include "host/results/round.hpp"
#include "host/results/run_header.hpp"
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

struct RecordedCase {
  Case about;
  std::vector<Round> rounds;
};

struct RecordedRun {
  std::optional<RunHeader> run;  ///< None if the journal is empty.
  bool complete = false;
  std::vector<RecordedCase> cases{};  ///< In the plan's order.
  std::vector<MeasuredCeiling> ceilings{};
  std::vector<SearchRecord> searches{};
};

/// What a crash or a power cut leaves is passed over: a last line that was cut off, and lines with
/// zeros in them. Throws Failed, naming the line, for any other damage.
RecordedRun read_journal(int descriptor, const std::string& name);

struct JournalLine;

/// Failures throw Failed.
class Journal {
 public:
  /// One that lasts as long as this object.
  Journal();
  /// In a new file; or it `resumes` one, after its last whole line. No other process may be writing
  /// it.
  explicit Journal(const std::string& path, bool resumes = false);

  void begin(const RunHeader& run);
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
  void append(const JournalLine& line);

  std::string name_;
  Descriptor file_;
  Clock::time_point synced_ = Clock::now();
};

}  // namespace assay::host
