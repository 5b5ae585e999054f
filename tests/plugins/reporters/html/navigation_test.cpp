// Finding a case: Back and Forward, clicks, and the filter.
#include <string>

#include "tests/plugins/reporters/html/html_fixture.hpp"

namespace assay::test {
namespace {

TEST_F(Html, ClosesACaseOnBackAndOpensItOnForward) {
  const std::string page = files.write("run.html", run_page(made_up_run(), sweep()));
  browser.open(page);
  browser.click("nav a:last-child");
  browser.click("tbody tr:nth-child(3)");
  browser.press("ArrowRight");
  EXPECT_EQ(text("dialog[open] h2"), "gemm[m=128]");
  browser.go(-1);
  EXPECT_EQ(json("[location.hash, $('dialog').open]"), R"(["#cases",false])");
  browser.go(1);
  EXPECT_EQ(text("dialog[open] h2"), "gemm[m=128]");

  // Closing takes the case out of the history, so Back does not open it again.
  browser.press("Escape");
  browser.wait_until("location.hash === '#cases'");
  browser.go(-1);
  EXPECT_EQ(json("[location.hash, $('dialog').open]"), R"(["",false])");

  // Behind a case that a link opened is another page.
  open(comparison_page(comparison()));
  browser.open(page + "#case-7");
  browser.click("dialog .controls button:last-child");
  browser.wait_until("location.hash === ''");
  EXPECT_EQ(json("[$('h1').innerText, $('dialog').open]"), R"(["nightly",false])");
}

TEST_F(Html, ComesBackWithItsFilterItsOrderAndItsHiddenSeries) {
  open(run_page(made_up_run(), sweep()));
  browser.click("#rates .legend button");
  const std::string without_peer = drawn("#rates");
  browser.click("th:nth-child(5) button");
  browser.press("Enter");
  filter("#cases", "m=64");
  browser.evaluate("($('select').value = 'ok', $('select').dispatchEvent(new Event('change')))");
  open(comparison_page(comparison()));
  browser.go(-1);
  EXPECT_EQ(json("[$('input').value, $('select').value]"), R"(["m=64","ok"])");
  EXPECT_THAT(texts("tbody td:nth-child(5)"), ElementsAre("5.00 µs", "4.00 µs"));
  EXPECT_EQ(text("#rates [aria-pressed=false]"), "peer");
  EXPECT_EQ(drawn("#rates"), without_peer);

  browser.go(1);
  browser.click("#cases .legend button");
  browser.click("th:nth-child(5) button");
  browser.set_dark(true);
  EXPECT_THAT(texts("td:first-child"), testing::IsSupersetOf({"c", "a"}));
  EXPECT_EQ(text("#cases [aria-pressed=false]"), "slower");
  EXPECT_THAT(drawn("#cases"), AllOf(HasSubstr("0.5 1"), Not(HasSubstr("1.25 "))));
}

TEST_F(Html, OpensTheCaseOfTheRunWhoseCellIsChosen) {
  open(side_by_side_page());
  const std::string shown = "dialog[open] :is(h2 + .lead, .tiles > :first-child strong)";
  browser.click("#runs td:nth-child(3)");
  EXPECT_THAT(texts(shown), ElementsAre("after · cpu:0 · tuned", "4.00 µs"));
  browser.go(-1);
  browser.click("#runs tr:nth-child(2) td:nth-child(2)");
  EXPECT_THAT(texts(shown), IsEmpty()) << "that run has no such case";
  browser.evaluate("$('#runs td:first-child button').focus()");
  browser.press("Tab");
  browser.press("Enter");
  EXPECT_THAT(texts(shown), ElementsAre("before · cpu:0 · tuned", "5.00 µs"));
}

/// The words of a table's rows that hide their own row when they are typed into its filter. The
/// cells of a heat map are left out.
constexpr const char* denied_words = R"($$('.controls input').flatMap((input) => {
  const body = input.closest('section').querySelector('tbody');
  const rows = (query) => {
    input.value = query;
    input.dispatchEvent(new Event('input'));
    return [...body.rows].map((row) => [...row.cells]
      .filter((cell) => !cell.querySelector('.heat')).map((cell) => cell.innerText).join(' '));
  };
  const all = rows('');
  if (all.length === 0) return ['(no rows)'];
  const denied = [...new Set(all.join(' ').split(/\s+/))].filter((word) => {
    const found = rows(word);
    return all.some((row) => row.split(/\s+/).includes(word) && !found.includes(row));
  });
  return rows('no-such-word').length === 0 ? denied : ['(it filters nothing)'];
}))";

TEST_F(Html, FindsEveryWordThatATableShows) {
  auto problems = sweep();
  problems[1][0].set("warnings", Value::List{"the clock was held down"});
  problems[1][1] = with(problems[1][1], from_json(R"({"status": "missed", "converged": false,
    "message": "`gbps` is low", "validation": {"verdict": "not_run"}})"));
  open(run_page(made_up_run(), problems));
  filter("#cases", "warning fastest 30.0 us");
  EXPECT_THAT(texts("td:nth-child(-n+3)"), ElementsAre("gemm[m=128]", "cpu:0", "peer"));
  EXPECT_EQ(json(denied_words), "[]");

  for (const std::string& page : {comparison_page(comparison()), side_by_side_page()}) {
    open(page);
    EXPECT_EQ(json(denied_words), "[]");
  }

  open(report("html", stream("fleet")));
  filter("#findings", "slow");
  filter("#map", "missing");
  EXPECT_THAT(texts(":is(#findings, #map) td:first-child"), ElementsAre("node02", "node10"));
}

}  // namespace
}  // namespace assay::test
