// Pages as Chromium prints them, read back from the PDF with Poppler's tools.
#include <sstream>
#include <string>

#include <fmt/core.h>

#include "tests/plugins/reporters/html/html_fixture.hpp"

namespace assay::test {
namespace {

struct Printed {
  std::string text;     ///< With one space between words. It has the charts' labels too.
  Words beyond_margin;  ///< The texts that reach past the right margin.
};

Printed print(Browser& browser) {
  constexpr int right_margin_pt = 574;  // 14 mm from the edge of Letter paper.
  const Scratch scratch;
  const std::string pdf = scratch.write("page.pdf", read_by({"base64", "-d"}, browser.print()));
  Printed printed;
  std::istringstream words(read_by({"pdftotext", "-raw", pdf, "-"}));
  for (std::string word; words >> word;) printed.text += word + " ";

  read_by({"pdftohtml", "-q", "-xml", "-zoom", "1", pdf, scratch.path("boxes")});
  std::istringstream boxes(read_file(scratch.path("boxes.xml")));
  for (std::string box; std::getline(boxes, box);) {
    if (!box.starts_with("<text ")) continue;
    const auto points = [&](const std::string& key) {
      return std::stoi(box.substr(box.find(key + "=\"") + key.size() + 2));
    };
    if (points("left") + points("width") > right_margin_pt) printed.beyond_margin.push_back(box);
  }
  return printed;
}

TEST_F(Html, PrintsEveryRowThatPassesTheFilterAndAnOpenCaseOnce) {
  open(run_page(made_up_run(), many_cases(60)));
  const Printed page = print(browser);
  for (int size = 1; size <= 60; ++size) {
    EXPECT_EQ(occurrences(page.text, fmt::format("gemm[m={}] cpu:0 tuned", size)), 1) << size;
  }
  EXPECT_EQ(occurrences(page.text, "FLOP per byte"), 1);
  EXPECT_THAT(page.beyond_margin, IsEmpty());
  EXPECT_EQ(json("[$$('tbody tr').length, Object.keys(Chart.instances).length]"), "[50,2]")
      << "the screen is as it was";

  filter("#cases", "m=6");
  EXPECT_THAT(print(browser).text, AllOf(HasSubstr("Filtered by “m=6”: 2 of 60 rows"),
                                         HasSubstr("gemm[m=60]"), Not(HasSubstr("gemm[m=59]"))));

  browser.click("tbody tr");
  const Printed one = print(browser);
  for (const char* heading : {"gemm[m=6]", "Samples over time", "Distribution", "Tensors"}) {
    EXPECT_EQ(occurrences(one.text, heading), 1) << heading;
  }
  EXPECT_THAT(one.text, Not(HasSubstr("node07"))) << "the page behind the case";
  EXPECT_THAT(one.beyond_margin, IsEmpty());
}

TEST_F(Html, PrintsAComparisonsChartsWholeWithEveryFailure) {
  Value::List cases;
  for (int index = 0; index < 26; ++index) {
    const Value changes =
        Value::Map{{"id", fmt::format("case[{}]", index)}, {"ratio", index == 0 ? 100 : 3}};
    cases.push_back(with(comparison()["cases"].list()[0], changes));
  }
  browser.set_width(1900);
  open(comparison_page(with(comparison(), Value::Map{{"cases", cases}})));
  const Printed page = print(browser);
  EXPECT_EQ(occurrences(page.text, "100×"), 4)
      << "the verdict, the table, and two axes' right ends";
  EXPECT_THAT(page.beyond_margin, IsEmpty());
  EXPECT_EQ(occurrences(page.text, "case[25]"), 3) << "the verdict, the table and a chart";
}

TEST_F(Html, PrintsAllOfAFleetsEvidenceAndEveryColumnOfItsMap) {
  open(made_up_fleet_report(html_reporter(), 8));
  const Printed page = print(browser);
  EXPECT_EQ(occurrences(page.text, "TFLOP/s, and the median is 50.0."), 50);
  EXPECT_THAT(page.text, HasSubstr("gemm[k=8192,m=12800,n=8192]/cublas"));
  EXPECT_THAT(page.beyond_margin, IsEmpty());
}

}  // namespace
}  // namespace assay::test
