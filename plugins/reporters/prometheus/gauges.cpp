#include "gauges.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "common/text.hpp"
#include "reporting/number_format.hpp"
#include "reporting/sanitize.hpp"

namespace assay::prometheus {

std::string label(const char* name, std::string_view value) {
  if (value.empty()) return "";
  const std::string text = reporting::replaced(reporting::sanitized_line(value), "\\", "\\\\");
  return fmt::format(",{}=\"{}\"", name, reporting::replaced(text, "\"", "\\\""));
}

void Gauges::add(std::string_view name, const char* help, std::string_view labels,
                 const Value& value) {
  if (!reporting::is_finite(value)) return;
  auto gauge = std::ranges::find_if(lines_by_name_, [&](auto& each) { return each.first == name; });
  if (gauge == lines_by_name_.end())
    gauge = lines_by_name_.emplace(gauge, name,
                                   fmt::format("# HELP {0} {1}\n# TYPE {0} gauge\n", name, help));
  gauge->second += fmt::format("{}{{{}}} {}\n", name, labels.substr(1), number_text(value.real()));
}

void Gauges::write(const Output& output) const {
  for (const auto& gauge : lines_by_name_) output.write(gauge.second);
}

}  // namespace assay::prometheus
