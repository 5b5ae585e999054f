// The table and Markdown, the latter as GitHub's own parser reads it.
#include "common/text.hpp"
#include "reports.hpp"

namespace assay::test {
namespace {

/// So many cases of each verdict, of which only the slower fail.
Events comparison_of(const Value::Map& counts) {
  Events events = with({stream("comparison").front()}, "counts", counts);
  for (const auto& [verdict, count] : counts) {
    for (uint64_t index = 0; index < count.count(); ++index) {
      events.push_back(event("case", Value::Map{{"id", verdict + "_" + std::to_string(index)},
                                                {"verdict", verdict},
                                                {"fails", verdict == "slower"},
                                                {"ratio", 1.0}}));
    }
  }
  events.push_back(event("comparison_end"));
  return events;
}

class OneProblem {
 public:
  void add(const std::string& label, const std::string& keys, const std::string& message = "") {
    Value result = parsed("{" + keys + "}");
    result.set("id", "p/cpu:0/" + label);
    result.set("message", message);
    events_.push_back(event("solution", option("label", label)));
    events_.push_back(event("result", result));
  }

  Events events() const {
    Events all = events_;
    all.insert(all.end(), {event("problem_end"), event("run_end")});
    return all;
  }

 private:
  Events events_{stream("run").front(),
                 event("problem", parsed(R"({"id": "p", "backend": "cpu", "device": 0})"))};
};

Events tuning() {
  OneProblem run;
  const std::string timed = R"("status": "ok", "validation": {"verdict": "passed"}, )";
  run.add("best", timed + R"("tuning": "finalist", "standing": "tied", "time_ns": {"median": 100},
    "metrics": {"vs_slowest": 1.1, "vs_slowest_low": 0.99, "vs_slowest_high": 1.2})");
  run.add("second", timed + R"("tuning": "finalist", "standing": "tied", "time_ns": {"median": 110},
    "metrics": {"vs_slowest": 1})");
  for (int index = 0; index < 100; ++index) {
    const std::string number = std::to_string(index);
    run.add("slow" + number, timed + R"("tuning": "screened", "time_ns": {"median": 900})");
    if (index < 30)
      run.add("bad" + number, R"("tuning": "screened", "status": "wrong")",
              "c[" + number + "] is off");
    if (index < 5)
      run.add("big" + number, R"("tuning": "screened", "status": "failed")",
              "no\nk.c:1: error: too big");
  }
  return with(
      run.events(), "tuning",
      parsed(R"({"problems": [{"id": "p/cpu:0", "candidates": 512.0, "winner": "p/cpu:0/best",
        "effects": [{"solution": "mine", "knob": "BM", "ratio": 2.5, "best": 64},
                    {"solution": "mine", "knob": "order", "ratio": 1.125, "best": "rows"}]}]})"));
}

/// So many nodes, each with one device that is slow in 50 cases, and slowest in the last.
Events slow_fleet(int nodes) {
  Value::List findings;
  for (int index = 0; index < 50; ++index) {
    findings.emplace_back(Value::Map{{"verdict", "slow"},
                                     {"device", "cuda:1"},
                                     {"id", "case_" + std::to_string(index)},
                                     {"value", 80 - index},
                                     {index % 2 == 0 ? "median" : "baseline", 100},
                                     {"reason", "too slow"}});
  }
  Events events = with({stream("fleet").front()}, "counts", Value::Map{{"ok", 0}, {"slow", nodes}});
  Value node = stream("fleet")[2].list()[1];
  node.set("findings", findings);
  events.insert(events.end(), static_cast<size_t>(nodes), event("node", node));
  events.push_back(event("fleet_end"));
  return events;
}

TEST(Table, MatchesItsSnapshots) {
  expect_snapshot("fleet.txt", report("table", stream("fleet")));
  expect_snapshot("run.txt", report("table", stream("run")));
  expect_snapshot("comparison.txt", report("table", stream("comparison")));
  expect_snapshot("tuning.txt", report("table", tuning()));
}

TEST(Table, UsesColourAndUnicodeOnlyWhereTheyAreWanted) {
  const std::string rich =
      report("table", stream("run"), {}, ASSAY_OUTPUT_COLOUR | ASSAY_OUTPUT_UNICODE);
  EXPECT_THAT(rich, HasSubstr("\033[31mwrong\033[0m"));
  EXPECT_THAT(rich, HasSubstr("6.40 \u00b5s"));
}

TEST(Table, Fits100ColumnsAndShowsAnyNameAsText) {
  for (const std::string& text : awkward_texts()) {
    const std::string tables = report("table", stream_of("run", text)) +
                               report("table", stream_of("comparison", text)) +
                               report("table", with(stream_of("fleet", text), "hostlist", "n1"));
    EXPECT_TRUE(is_sanitized(tables + report("table", stream_of("fleet", text)))) << tables;
    for (const std::string& line : split(tables, '\n')) EXPECT_LE(text_width(line), 100) << line;
  }
  EXPECT_THAT(report("table", stream_of("run", "\033]0;\a\xff")), HasSubstr(R"(\x1b]0;\x07\xff)"));
}

TEST(Table, LetsNoNameStartALineOfItsOwn) {
  for (const char* kind : {"run", "comparison", "fleet"}) {
    const std::string name = std::string(60, 'a') + "\nPassed";
    const Events events = with(stream_of(kind, name), "fail_on", Value::List{});
    EXPECT_THAT(report("table", events), Not(HasSubstr("\nPassed"))) << kind;
  }
}

TEST(Table, ShowsADevicesWorstFindingsAndCountsTheRest) {
  const std::string table = report("table", slow_fleet(1));
  EXPECT_THAT(table, testing::ContainsRegex("cuda:1  GPU-21, 0000:3b:00.0, Example A\n"
                                            " +case_49\n.*case_48\n.*case_47\n +too slow\n"
                                            " +and 47 more: 47 slow\n"));
  EXPECT_EQ(occurrences(table, "case_"), 3);
  EXPECT_EQ(occurrences(report("table", slow_fleet(11)), "case_"), 11);
  EXPECT_EQ(occurrences(report("table", slow_fleet(1), option("all", true)), "case_"), 50);
}

TEST(Table, EndsWithTheWholeHostListOnOneLine) {
  const std::string hosts = join(Words(100, "rack-a1"), ",");
  EXPECT_THAT(report("table", with(stream("fleet"), "hostlist", hosts)),
              testing::EndsWith("\n" + hosts + "\n"));
}

TEST(Table, StaysShortForThousandsOfCasesButShowsAllThatFail) {
  const Events events = comparison_of({{"slower", 30}, {"unsure", 50}, {"same", 3000}});
  const std::string table = report("table", events);
  EXPECT_EQ(occurrences(table, "slower_"), 30);
  EXPECT_EQ(occurrences(table, "unsure_"), 20);
  EXPECT_EQ(occurrences(table, "same_"), 0);
  EXPECT_THAT(table, HasSubstr("Not shown: 3000 same, 30 unsure."));
  EXPECT_EQ(occurrences(report("table", events, option("all", true)), "same_"), 3000);
}

TEST(Table, CountsTheUnsureEvenIfThereAreNone) {
  const Events events = with(comparison_of({{"same", 2}}), "passed", true);
  EXPECT_THAT(report("table", events), HasSubstr("Passed: 2 same, 0 unsure."));
  EXPECT_THAT(report("markdown", events), HasSubstr("Passed: 2 same, 0 unsure."));
}

TEST(Table, ShowsEveryCandidateOfATuningRunIfAsked) {
  const std::string table = report("table", tuning(), option("all", true));
  EXPECT_EQ(occurrences(table, "screened out"), 100);
  EXPECT_EQ(occurrences(table, "is off"), 30);
}

TEST(Table, FindsTheErrorInALongMessageAndPrintsItOnce) {
  std::string message = "k.c does not compile\n";
  for (int line = 0; line < 200; ++line)
    message += line == 80 ? "k.c:9: error: the cause\n" : "k.c:1: warning: noise\n";
  OneProblem run;
  run.add("one", R"("status": "failed")", message);
  run.add("two", R"("status": "failed")", message);
  const std::string table = report("table", run.events());
  EXPECT_THAT(table, HasSubstr("compile\n    ... 80 more lines\n    k.c:9: error: the cause\n"));
  EXPECT_THAT(table, HasSubstr("... 109 more lines\n"));
  EXPECT_THAT(table, HasSubstr("failed  as above\n"));
  EXPECT_EQ(occurrences(report("table", run.events(), option("all", true)), "noise"), 2 * 199);
}

TEST(Table, SaysWhenAKernelUsesOneOfSeveralThreads) {
  OneProblem run;
  const std::string serial =
      R"("status": "ok", "time_ns": {"median": 5}, "details": {"threading": "none"}, )";
  run.add("of_four", serial + R"("method": {"threads": 4})");
  run.add("of_one", serial + R"("method": {"threads": 1})");
  EXPECT_EQ(occurrences(report("table", run.events()), "runs on one thread"), 1);
}

TEST(Table, SaysWhichRequirementsAreUnmet) {
  const Events events = unfit_run("there are 7");
  EXPECT_THAT(report("table", events), testing::EndsWith("Unmet requirements\n- there are 7\n"));
  EXPECT_THAT(report("markdown", events),
              testing::ContainsRegex("^## .*; 1 unmet requirement\n.*\n- there are 7\n"));
}

TEST(Table, SaysWhenDevicesRanAtOnceAndWhatTheirDriverReported) {
  OneProblem run;
  run.add("x", R"("status": "ok", "time_ns": {"median": 5}, "sensors": {"xid_errors": 2},
                  "method": {"cache": "cold", "timer": "wall", "parallel": 8})");
  EXPECT_THAT(report("table", run.events()),
              testing::ContainsRegex("wall timer, 8 devices at once\n.*Xid errors: 2\n"));
}

TEST(Table, NamesEachOfTheRunsThatAreSideBySide) {
  const std::string table = report("table", side_by_side());
  EXPECT_THAT(table, testing::StartsWith("monday: nightly on node07"));
  EXPECT_THAT(table, HasSubstr("\nfriday: nightly on node07"));
  EXPECT_EQ(occurrences(table, "cut short"), 1);
  EXPECT_EQ(occurrences(table, " friday: x"), 5);
}

std::string as_html(const std::string& markdown) {
  return read_by({"cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough",
                  "-e", "tasklist", "-e", "footnotes"},
                 markdown);
}

/// Without its pieces of code, in which a forge looks for nothing.
std::string outside_code(std::string html) {
  for (size_t at = 0; (at = html.find("<code", at)) != std::string::npos;)
    html.erase(at, html.find("</code>", at) + 7 - at);
  return html;
}

/// The tags that give it its shape.
Words tags_of(const std::string& html) {
  Words tags;
  for (const std::string& part : split(html, '<')) tags.push_back(part.substr(0, part.find('>')));
  return tags;
}

TEST(Markdown, MatchesItsSnapshots) {
  expect_snapshot("fleet.md", report("markdown", stream("fleet")));
  expect_snapshot("run.md", report("markdown", stream("run")));
  expect_snapshot("comparison.md", report("markdown", stream("comparison")));
  expect_snapshot("tuning.md", report("markdown", tuning()));
}

TEST(Markdown, LetsNoTextMakeMarkupLinksMentionsOrCells) {
  for (const char* kind : {"run", "comparison", "fleet"}) {
    for (const std::string& text : awkward_texts()) {
      const std::string harmless = text.find('\n') == std::string::npos ? "x" : "x\nx";
      const std::string markdown = report("markdown", stream_of(kind, text));
      const std::string html = outside_code(as_html(markdown));
      EXPECT_TRUE(is_sanitized(markdown)) << markdown;
      EXPECT_EQ(tags_of(html),
                tags_of(outside_code(as_html(report("markdown", stream_of(kind, harmless))))))
          << markdown;
      for (const char* bait : {"@", "#", ":tada", "example", "1234567", "$", "`", "|"})
        EXPECT_THAT(html, Not(HasSubstr(bait)));
    }
  }
}

TEST(Markdown, KeepsTheTextOfAName) {
  EXPECT_THAT(as_html(report("markdown", stream_of("comparison", "`a|<b>` *c*"))),
              HasSubstr("<td><code>`a|&lt;b&gt;` *c*</code></td>"));
  const Events noted =
      with(stream("comparison"), "notes", Value::List{"Use `assay run --against`."});
  EXPECT_THAT(report("markdown", noted), HasSubstr("- Use `assay run --against`.\n"));
}

TEST(Markdown, FitsACommentAndSaysWhatItLeftOut) {
  OneProblem run;
  for (int index = 0; index < 3000; ++index)
    run.add("k" + std::to_string(index), R"("status": "ok", "time_ns": {"median": 5})");
  run.add("last", R"("status": "wrong")", "the cause");
  const std::string of_run = report("markdown", run.events());
  EXPECT_LT(of_run.size(), 65536);
  EXPECT_THAT(of_run, HasSubstr("the cause"));
  EXPECT_THAT(of_run, HasSubstr(std::to_string(3001 - occurrences(of_run, "| `k")) + " rows."));
  EXPECT_EQ(occurrences(report("markdown", run.events(), option("all", true)), "| `k"), 3000);

  const std::string of_comparison = report("markdown", comparison_of({{"slower", 3000}}));
  EXPECT_LT(of_comparison.size(), 65536);
  EXPECT_THAT(of_comparison, HasSubstr("to keep the report short"));
  EXPECT_THAT(of_comparison, HasSubstr("cannot see drift"));

  const std::string of_fleet = report("markdown", slow_fleet(500));
  EXPECT_LT(of_fleet.size(), 65536);
  EXPECT_THAT(of_fleet,
              HasSubstr(std::to_string(500 - occurrences(of_fleet, "case_49")) + " rows"));
}

}  // namespace
}  // namespace assay::test
