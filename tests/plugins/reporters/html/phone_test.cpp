// Pages at a phone's width.
#include <string>

#include "tests/plugins/reporters/html/html_fixture.hpp"

namespace assay::test {
namespace {

/// The numbers, verdicts and controls that could be seen only by scrolling sideways.
constexpr const char* off_screen =
    R"($$('td, th button, .badge, .heat, strong, dd, canvas, input, select').filter((each) => {
  const {left, right} = each.getBoundingClientRect();
  return left < 0 || right > document.documentElement.clientWidth;
}).map((each) => each.innerText || each.tagName))";

TEST_F(Html, KeepsNumbersAndVerdictsOnAPhonesScreen) {
  browser.set_width(360);
  for (const std::string& page :
       {report("html", stream("comparison")), report("html", stream("fleet")),
        made_up_fleet_report(html_reporter(), 8), side_by_side_page(),
        run_page(made_up_run(), sweep())}) {
    open(page);
    EXPECT_EQ(json(off_screen), "[]") << text("h1");
  }

  const Value crowded = from_json(R"({"metrics": {"gflops": 1, "arithmetic_intensity": 0.083}})");
  open(run_page(made_up_run(), {{with(made_up_result(64, "tuned", 4000), crowded)}}));
  const Value gaps = browser.evaluate(R"([Chart.getChart($('canvas')).scales.x].flatMap((axis) =>
    axis.ticks.slice(1).map(({value, label}, index) => axis.getPixelForValue(value) -
      axis.getPixelForTick(index) - axis.ctx.measureText(label).width)).map((gap) => gap > 0))");
  EXPECT_THAT(gaps.list(), AllOf(Not(IsEmpty()), Each(true))) << "an axis's labels overlap";

  // In place of the headings, each number has its own title.
  open(run_page(made_up_run(), sweep()));
  const std::string median =
      "[$('td.number').innerText, getComputedStyle($('td.number'), '::before').content]";
  EXPECT_EQ(json(median), R"(["4.00 µs","\"Median\""])");
  browser.set_width(1280);
  EXPECT_EQ(json(median), R"(["4.00 µs","none"])");
  browser.set_width(320);
  for (const char* row : {"tbody tr", "tbody tr:nth-child(3)"}) {
    browser.click(row);
    EXPECT_THAT(text("dialog[open] h2"), StartsWith("gemm"));
    EXPECT_EQ(json(off_screen), "[]") << row;
    browser.go(-1);
  }
}

}  // namespace
}  // namespace assay::test
