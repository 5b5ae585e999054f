#include <fmt/core.h>

#include "tests/plugins/reporters/html/html_fixture.hpp"

namespace assay::test {
namespace {

TEST_F(Html, TheLinksOf128NodesFitThePageAndNameTheBadNodeAndPair) {
  constexpr int count = 128;
  Words nodes;
  Words measurements;
  for (int second = 0; second < count; ++second) {
    nodes.push_back(fmt::format("\"n{}\"", second));
    for (int first = 0; first < second; ++first) {
      const bool is_broken = first == 0 && second == 1;
      measurements.push_back(fmt::format(
          R"({{"round": {}, "first": {}, "second": {}, {}}})", second, first, second,
          is_broken ? R"("fault": "<b>lost</b>")"
                    : fmt::format(R"("gbps": {})", first == 41 || second == 41 ? 5 : 20)));
    }
  }
  files.write("net/pairs.json",
              fmt::format(R"({{"format": 1, "nodes": [{}], "measurements": [{}]}})", join(nodes),
                          join(measurements)));
  open(run_assay({"fleet", "report", files.path("net"), "--format", "html"}).out);
  EXPECT_THAT(text("#verdict"),
              AllOf(HasSubstr("1 bad node, 1 open question"), HasSubstr("Node n41"),
                    HasSubstr("n0, n1 or their link"), HasSubstr("<b>lost</b>")));
  const auto cells = [&](const char* shade) {
    return browser.evaluate(
        fmt::format("$('.matrix path.{}').getAttribute('d').split('M').length - 1", shade));
  };
  EXPECT_EQ(cells("far-below"), 2 * (count - 1));
  EXPECT_EQ(cells("failed"), 2);
  EXPECT_EQ(browser.evaluate("$$('.matrix .ring').length"), 2);
  EXPECT_EQ(browser.evaluate("$$('.matrix .suspect').some((each) => each.textContent === 'n41')"),
            true);
  EXPECT_EQ(browser.evaluate("document.documentElement.scrollWidth <= innerWidth"), true);
  browser.evaluate("$('.matrix').focus()");
  browser.press("ArrowRight");
  EXPECT_THAT(text("#matrix .tip"), AllOf(HasSubstr("n0 \u2013 n1"), HasSubstr("failed")));
}

}  // namespace
}  // namespace assay::test
