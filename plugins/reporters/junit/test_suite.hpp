// One test suite as XML. It keeps to the elements and attributes of the schema that Jenkins checks
// reports against, which other servers read as well.
#pragma once

#include <array>
#include <string>

#include "reporting/run.hpp"
#include "reporting/sanitize.hpp"

namespace assay::junit {

enum class Outcome { passed, failure, error, skipped };

struct Test {
  std::string group;
  std::string name;
  Outcome outcome = Outcome::passed;
  std::string type{};
  std::string message{};
  Value time_ns{};
  std::string output{};
  std::string summary{};  ///< One line; by default, the message's line with the error.
};

/// The counts open the document, so the tests wait until all have come.
class TestSuite {
 public:
  void add(const Test& test);
  bool has_faults() const { return count(Outcome::failure) + count(Outcome::error) > 0; }
  void write(const Output& output, const reporting::Run& run, const std::string& notes,
             const std::string& warnings) const;

 private:
  uint64_t count(Outcome outcome) const { return counts_.at(static_cast<size_t>(outcome)); }

  std::string body_;
  reporting::DistinctNames names_;
  std::array<uint64_t, 4> counts_{};  ///< By outcome.
  uint64_t tests_ = 0;
};

}  // namespace assay::junit
