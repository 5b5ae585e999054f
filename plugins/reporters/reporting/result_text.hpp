// A result's numbers as text, for a row of a table. What is not known is empty.
#pragma once

#include <string>

#include "run.hpp"

namespace assay::reporting {

struct ResultText {
  std::string time;  ///< It starts with ~ if a cap ended the measurement.
  std::string interval;
  std::string arithmetic;
  std::string memory;
  std::string efficiency;
  std::string speedup;  ///< Over the baseline, or else over the slowest.
  std::string speedup_interval;
  Words notes;          ///< The plugins' own metrics, the memory that was used, and caveats.
  std::string sensors;  ///< Such as "312 W, 41.2 mJ/op, up to 71 C, 1755 MHz".
  bool has_sensor_alert = false;  ///< The sensors saw throttling or hardware errors.
};

/// The result must have a time.
ResultText text_of(const Result& result, bool unicode);

/// Such as "warm cache, wall timer, 2 threads".
std::string method_text(const Method& method);

/// Whether the host works it out for every case that it can: a rate, a ceiling, a granularity.
bool is_standard_metric(std::string_view name);

}  // namespace assay::reporting
