// The best knobs that a search found, as tuned.json keeps them. docs/tuning.md has the format.
#pragma once

#include <map>
#include <vector>

#include "host/results/result.hpp"

namespace assay::host {

/// The best knobs of one solution, for one problem on one model of device.
struct TuningRecord {
  std::string problem;
  std::string backend;
  std::string model;
  std::string settings;
  std::string solution;
  Value knobs{};
  std::optional<double> time_ns{};
  bool winner = false;
  std::optional<std::string> code{};  ///< A hash of the solution.
  std::optional<Standing> standing{};
  Value params{};  ///< The problem's, with those that its id leaves out.

  static constexpr std::array required_keys{"problem",  "backend",  "model",
                                            "settings", "solution", "knobs"};
  ASSAY_FIELDS(problem, backend, model, settings, solution, knobs, time_ns, winner, code, standing,
               params)
};

class Tunings {
 public:
  /// Each solution's fastest case, for each problem and model of device whose search has ended; or
  /// the common setting, for the solution that has it.
  /// `code_hashes` are by the cases' ids without knobs.
  Tunings(const RunResults& results, const std::map<std::string, std::string>& code_hashes);
  /// Throws Failed, with the reason, for text that is not such a record.
  Tunings(std::string_view text, const std::string& path);

  /// The record of the case's problem, solution and settings on a device with these facts. If there
  /// is none: those with knobs whose problems differ from its own only in size, the nearest first.
  std::vector<const TuningRecord*> records_for(const Case& about, const Value& facts) const;
  std::vector<TuningRecord> records() const;

  std::string json() const;

 private:
  /// By `key_of`. The first stays: it is the best of its solution, on the first device of its
  /// model.
  std::map<std::string, TuningRecord> records_;
};

}  // namespace assay::host
