#include "tests/history/nightly_run.hpp"
#include "tests/plugins/reporters/html/html_fixture.hpp"

namespace assay::test {
namespace {

TEST_F(Html, AHistoryPlotsEachCaseAndSaysWhatChangedAtItsStep) {
  for (int day = 1; day <= 12; ++day) {
    const NightlyRun before{day, {{"a"}, {"b"}, {"c", 0}}};
    const NightlyRun after{day, {{"a"}, {"b", 2000}, {"c", 0}}, "node1", "<b>560</b>"};
    (day < 7 ? before : after).save(files);
  }
  open(run_assay({"history", files.path("runs"), "--format", "html"}).out);
  EXPECT_THAT(text("#verdict"), AllOf(HasSubstr("Failed on 2 of 3 cases"), HasSubstr("commit c7"),
                                      HasSubstr("driver: 550 \u2192 <b>560</b>")));
  expect_painted("#cases", 2);
  EXPECT_THAT(drawn("#cases"), AllOf(HasSubstr("\"5 1000\",\"6 2010\""), HasSubstr("\"5.5 996\"")));
  filter("#cases", "steady");
  expect_painted("#cases", 1);
}

}  // namespace
}  // namespace assay::test
