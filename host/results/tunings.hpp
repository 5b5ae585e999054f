// The best knobs that a search found, as tuned.json keeps them. docs/tuning.md has the format.
#pragma once

#include <map>

#include "host/results/result.hpp"

namespace assay::host {

class Tunings {
 public:
  /// Each solution's fastest case, for each problem and model of device whose search has ended.
  explicit Tunings(const RunResults& results);
  /// Throws Failed, with the reason, for text that is not such a record.
  Tunings(std::string_view text, const std::string& path);

  /// Those for the case's problem, solution and settings on a device with these facts, or null.
  const Value* knobs_for(const Case& about, const Value& facts) const;

  std::string json() const;

 private:
  void add(Value entry);

  std::map<std::string, Value> entries_;
};

}  // namespace assay::host
