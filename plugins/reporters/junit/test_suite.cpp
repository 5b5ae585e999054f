#include "test_suite.hpp"

#include <fmt/core.h>

#include "common/text.hpp"
#include "reporting/excerpt.hpp"

namespace assay::junit {
namespace {

std::string with_entities(std::string text) {
  for (const auto& [mark, entity] :
       {std::pair{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}})
    text = reporting::replaced(std::move(text), mark, entity);
  return text;
}

/// With the space before it. Nothing, if the value is empty.
std::string attribute(const char* name, std::string_view value) {
  if (value.empty()) return "";
  return fmt::format(" {}=\"{}\"", name, with_entities(reporting::sanitized_line(value)));
}

std::string element(const char* name, const std::string& attributes, std::string_view text) {
  return fmt::format("<{0}{1}>{2}</{0}>", name, attributes,
                     with_entities(reporting::sanitized_lines(text)));
}

}  // namespace

void TestSuite::add(const Test& test) {
  constexpr std::array elements{"", "failure", "error", "skipped"};
  const auto outcome = static_cast<size_t>(test.outcome);
  ++counts_.at(outcome);
  ++tests_;
  const std::string seconds =
      test.time_ns.is_number() ? number_text(test.time_ns.real() / 1e9) : "";
  body_ += fmt::format("    <testcase{}{}{}>", attribute("classname", test.group),
                       attribute("name", names_.add(test.name)), attribute("time", seconds));
  if (test.outcome != Outcome::passed) {
    std::string summary = test.summary.empty() ? reporting::error_line(test.message) : test.summary;
    if (summary.empty()) summary = test.type;
    body_ += element(elements.at(outcome),
                     attribute("type", test.type) + attribute("message", summary), test.message);
  }
  if (!test.output.empty()) body_ += element("system-out", "", test.output);
  body_ += "</testcase>\n";
}

void TestSuite::write(const Output& output, const reporting::Run& run, const std::string& notes,
                      const std::string& warnings) const {
  const std::string totals = fmt::format(R"({} tests="{}" failures="{}" errors="{}")",
                                         attribute("name", run.suite.empty() ? "assay" : run.suite),
                                         tests_, count(Outcome::failure), count(Outcome::error));
  output.write("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
  output.write(fmt::format("<testsuites{0}>\n  <testsuite{0} skipped=\"{1}\"{2}{3}>\n", totals,
                           count(Outcome::skipped), attribute("timestamp", run.started),
                           attribute("hostname", run.machine)));
  output.write(body_);
  if (!notes.empty()) output.write("    " + element("system-out", "", notes) + "\n");
  if (!warnings.empty()) output.write("    " + element("system-err", "", warnings) + "\n");
  output.write("  </testsuite>\n</testsuites>\n");
}

}  // namespace assay::junit
