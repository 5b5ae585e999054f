// A result's numbers as the table words them. What is not known is empty.
#pragma once

#include <string>
#include <vector>

#include <assay/value.hpp>

namespace assay::table {

struct Cells {
  std::string time;
  std::string interval;
  std::string arithmetic;
  std::string memory;
  std::string efficiency;
  std::string speedup;
  std::string speedup_interval;
  std::vector<std::string> others;  ///< The plugins' own metrics, and the memory that was used.
};

/// With no baseline, the speed-up is against `slowest_ns`, if there is one.
Cells cells_of(const Value& result, const Value& slowest_ns, bool unicode);

/// The solution, with the knobs that the suite set.
std::string label_of(const Value& result, const Value& problem);

/// Such as "warm cache, wall timer, 2 threads".
std::string method_of(const Value& result);

/// Such as "AMD EPYC, 2 threads, 23.5 GiB".
std::string summary_of_device(const Value& device);

}  // namespace assay::table
