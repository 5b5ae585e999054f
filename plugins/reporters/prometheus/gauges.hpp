// A file for node_exporter's textfile collector, which refuses one that has a timestamp or the same
// series twice.
#pragma once

#include <string>
#include <vector>

#include <assay/reporter.hpp>

namespace assay::prometheus {

/// With the comma before it. Nothing for an empty value, which Prometheus takes for none.
std::string label(const char* name, std::string_view value);

/// The series of one gauge must stand together, so they wait until all have come.
class Gauges {
 public:
  /// `name` and `help` must be literals. A value that is no finite number has no series.
  void add(std::string_view name, const char* help, std::string_view labels, const Value& value);
  void write(const Output& output) const;

 private:
  std::vector<std::pair<std::string_view, std::string>> lines_by_name_;
};

}  // namespace assay::prometheus
