// A comparison in words.
#pragma once

#include <map>
#include <string>

#include <assay/value.hpp>

#include "common/words.hpp"

namespace assay::wording {

/// One case. What is not known is empty.
struct Change {
  std::string old_time;
  std::string new_time;
  std::string ratio;
  std::string interval;
  std::string message;  ///< With the old side's id, if that differs.
};

Change change_of(const Value& compared, bool unicode);

/// Whether it neither passed nor failed, as its cases are too unsure.
bool is_inconclusive(const Value& comparison);

/// Such as "Failed: 1 slower, 18 same, 0 unsure."
std::string outcome_of(const Value& comparison);

/// Such as "Separate runs, with a threshold of 5%. It fails on: slower, broken."
std::string terms_of(const Value& comparison);

/// Keeps a long comparison short. Cases that fail, or that changed, always pass through it.
class Sieve {
 public:
  explicit Sieve(bool all) : all_(all) {}

  void begin(const Value& comparison) { counts_ = comparison["counts"]; }
  bool passes(const Value& compared);
  /// Such as "4000 same, 12 unsure"; empty if it held none back.
  std::string held_back() const;

 private:
  struct Tally {
    size_t shown = 0;
    size_t held = 0;
  };

  bool all_;
  Value counts_;
  std::map<std::string, Tally> tallies_;
};

}  // namespace assay::wording
