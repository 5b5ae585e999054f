// What each kind of page shows.
#include <gmock/gmock.h>

#include <assay/text.hpp>

#include "tests/plugins/reporters/html/html_fixture.hpp"

namespace assay::test {
namespace {

TEST_F(Html, ShowsTheTimesOfARealRun) {
  const std::string page = files.path("run.html");
  const Ended ended =
      run_assay({"run", "-", "--format", "json", "--format", "html:" + page},
                "{ceilings: false, warmup: {iterations: 1, min_time: 0}, benchmarks: "
                "[{workload: vector_add, params: {n: [64, 4Ki]}, solutions: tuned}],"
                "measure: {iterations: 5, rounds: 2}}");
  ASSERT_EQ(ended.status, 0) << ended.err;
  browser.open(page + "#case-1");
  EXPECT_EQ(text("#verdict h2"), "2 cases measured, and none failed");
  EXPECT_EQ(text("dialog h2"), "vector_add[n=64]");
  const double median_ns = ended.result("tuned")["time_ns"]["median"].real();
  const std::string shown = texts(".tiles strong").at(0);
  const double unit_ns = shown.ends_with(" ns") ? 1 : shown.ends_with(" ms") ? 1e6 : 1e3;
  EXPECT_NEAR(std::stod(shown) * unit_ns, median_ns, median_ns / 190);
  EXPECT_THAT(text("dialog figcaption"), HasSubstr("All 10 samples, in 2 rounds"));
  expect_painted("#roofline", 1);
  expect_painted("#rates", 1);
  expect_painted("dialog", 2);
}

TEST_F(Html, OpensWithWhatFailedAndGivesThatCaseNoNumber) {
  auto problems = sweep();
  problems[1][0].set("warnings", Value::List{"the clock was held down"});
  problems[1][1].set("validation", Value::Map{{"verdict", "not_run"}});
  open(run_page(made_up_run(), problems));
  EXPECT_THAT(text("#verdict"),
              AllOf(StartsWith("1 of 7 cases did not pass"), HasSubstr("d[3, 17] is off"),
                    HasSubstr("the clock was held down"), HasSubstr("was not checked")));
  EXPECT_THAT(text("#machine"), AllOf(HasSubstr("node07"), HasSubstr("Example CPU")));
  EXPECT_THAT(texts("tbody tr:nth-child(2) td"),
              ElementsAre("gemm[m=64]", "cpu:0", "peer", "ok", "5.00 µs", "±2.0%", "105", "9.83",
                          "52% flop", "1.25× ±3.0%"));
  EXPECT_THAT(texts("tbody tr:nth-child(3) td"),
              ElementsAre("gemm[m=64]", "cpu:0", "mine", "wrong", "d[3, 17] is off"));

  browser.click("#verdict .link");
  EXPECT_THAT(text("dialog"), AllOf(HasSubstr("has no time"), HasSubstr("d[3, 16]\t1.5"),
                                    Not(HasSubstr("777")), Not(HasSubstr("gflops"))));
  EXPECT_THAT(texts("dialog canvas"), IsEmpty());

  open(run_page(with(made_up_run(), Value::Map{{"complete", false}}), {problems[2]}));
  EXPECT_THAT(text("#verdict.warn h2"), StartsWith("Incomplete run"));
  open(run_page(made_up_run(), {}));
  EXPECT_EQ(text("#verdict.bad h2"), "Nothing was measured");
  open(run_page(unfit_run("there are 7").front().list()[1], {problems[2]}));
  EXPECT_THAT(text("#verdict.bad"), AllOf(StartsWith("The machine does not meet 1 requirement"),
                                          HasSubstr("there are 7")));
}

TEST_F(Html, DrawsEveryCaseUnderItsRoofAndAgainstItsSizeInBothSchemes) {
  auto problems = sweep();
  std::swap(problems[0], problems[2]);  // Points need not come in order.
  open(run_page(made_up_run(), problems));
  EXPECT_THAT(text("#roofline figcaption"),
              AllOf(HasSubstr("cpu:0 · 4 threads"), HasSubstr("f32: 200 GFLOP/s")));
  EXPECT_EQ(drawn("#roofline"),
            R"([["42.7 168","42.7 37.3"],["21.3 140","21.3 105","10.7 131","10.7 105"],)"
            R"(["5 200","85.3 200"],["2.5 100","5 200"]])");
  EXPECT_EQ(json("[0, 1].map((index) => Chart.getChart($('canvas')).getDatasetMeta(index)"
                 ".data[0].options.backgroundColor)"),
            R"(["#0072b2","transparent"])");
  EXPECT_EQ(drawn("#rates"), R"([["64 105","128 140","256 37.3"],["64 105","128 140"],)"
                             R"(["64 131","128 105","256 168"],["64 131","128 105"]])");
  expect_painted("main", 2);

  const std::string colours =
      "[getComputedStyle(document.body).backgroundColor, "
      "Chart.getChart($('canvas')).scales.x.options.ticks.color]";
  EXPECT_EQ(json(colours), R"j(["rgb(246, 247, 249)","#5b6575"])j");
  browser.set_dark(true);
  EXPECT_EQ(json(colours), R"j(["rgb(18, 21, 27)","#9aa4b4"])j");
  expect_painted("main", 2);

  const Value mark = browser.evaluate(R"(($('canvas').scrollIntoView(), ['x', 'y'].map((axis) =>
    $('canvas').getBoundingClientRect()[axis] +
    Chart.getChart($('canvas')).getDatasetMeta(0).data[1][axis])))");
  browser.click_at(mark.list()[0], mark.list()[1]);
  EXPECT_THAT(text("dialog[open]"), AllOf(HasSubstr("gemm[m=256]"), HasSubstr("900 µs")));

  browser.set_width(360);
  EXPECT_EQ(json("[document.documentElement, $('dialog')]"
                 ".map((each) => each.scrollWidth - each.clientWidth)"),
            "[0,0]");
}

TEST_F(Html, SortsFiltersAndShowsACaseByMouseOrKeyboard) {
  open(run_page(made_up_run(), sweep()));
  const std::string medians = "tbody td:nth-child(5)";
  browser.click("th:nth-child(5) button");
  browser.press("Enter");
  EXPECT_THAT(texts(medians), ElementsAre("900 µs", "200 µs", "40.0 µs", "30.0 µs", "5.00 µs",
                                          "4.00 µs", "d[3, 17] is off"));
  browser.click("input");
  browser.type("PEER gemm");
  EXPECT_THAT(texts(medians), ElementsAre("900 µs", "30.0 µs", "5.00 µs"));

  browser.click("tbody tr:nth-child(2)");
  EXPECT_EQ(texts("dialog[open] .tiles strong").at(0), "30.0 µs");
  expect_painted("dialog", 2);
  browser.press("ArrowRight");
  EXPECT_EQ(texts("dialog[open] .tiles strong").at(0), "5.00 µs");
  browser.press("Escape");
  EXPECT_THAT(texts("dialog[open]"), IsEmpty());

  browser.evaluate("$('th:last-child button').focus()");
  browser.press("Tab");
  browser.press("Enter");
  EXPECT_EQ(text("dialog[open] h2"), "gemm[m=256]");

  open(run_page(made_up_run(), many_cases(60)));
  browser.click("#cases .controls button:last-child");
  EXPECT_EQ(text("#cases [role=status]"), "51–60 of 60");
  EXPECT_EQ(texts("tbody td").at(0), "gemm[m=51]");
}

TEST_F(Html, ThinsLongListsWithoutLosingASpikeOrAGapAndSaysSo) {
  Value::List samples(30'000, 1000.0);
  samples[12'345] = 90'000.0;
  Value result = with(made_up_result(64, "tuned", 1000), from_json(R"({
    "round_samples": [10000, 20000], "round_medians_ns": [1000, 1000],
    "series": {"time_s": [0, 3, 6, 9], "power_w": [300, null, 310, 320], "fan_rpm": []}})"));
  result.set("samples_ns", samples);
  const std::string page = run_page(made_up_run(), {{result}});
  EXPECT_LT(page.size(), run_page(made_up_run(), {}).size() + samples.size());
  open(page);
  EXPECT_EQ(drawn("#traces"), R"([["0 300","6 310","9 320"]])");
  expect_painted("#traces", 1);

  browser.click("tbody tr");
  EXPECT_THAT(text("dialog figcaption"), HasSubstr("30,000 samples, thinned"));
  EXPECT_THAT(drawn("dialog"),
              AllOf(HasSubstr(R"("12400 90000")"), HasSubstr(R"(["10000 1000","10000 90000"])")));
  EXPECT_THAT(drawn("dialog", 1), HasSubstr(R"("89100 1")"));
}

TEST_F(Html, KeepsAnyTextAsText) {
  const std::string markup = R"(</script><!--<script><b id="x">'\&amp;{{data}})";
  const std::string given = markup + "\x1b\xff\xe2\x80\xae";
  const std::string shown = markup + R"(\x1b\xff\xe2\x80\xae)";
  const auto expect_as_text = [&](const std::string& selector) {
    EXPECT_THAT(text(selector), HasSubstr(shown)) << selector;
    EXPECT_THAT(texts("#x"), IsEmpty());
  };
  const Value odd = Value::Map{{given, given}, {"__proto__", "kept"}, {"seed", ~uint64_t{0}}};
  const Value result = with(made_up_result(64, given, 1000),
                            Value::Map{{"status", "missed"}, {"message", given}, {"knobs", odd}});
  open(run_page(with(made_up_run(), Value::Map{{"suite", given}, {"metadata", odd}}),
                {{result, made_up_result(64, "constructor", 2000)}}));
  browser.click("tbody tr");
  for (const char* selector : {"h1", "#verdict .message", "#machine dt", "td", "dialog dd"}) {
    expect_as_text(selector);
  }
  EXPECT_THAT(texts("#machine dd"), testing::IsSupersetOf({"kept", "18446744073709551615"}));

  open(comparison_page(with(comparison(), Value::Map{{"notes", Value::List{given}}})));
  expect_as_text("#verdict");

  // Even markup that did get in could run nothing and load nothing.
  EXPECT_EQ(json(R"((document.body.appendChild(document.createElement('script')).text =
    'window.ran = true', [Boolean(window.ran), await fetch('data:,').catch(() => 'refused')]))"),
            R"([false,"refused"])");
  EXPECT_THAT(std::exchange(browser.errors, {}), Each(HasSubstr("Content Security Policy")));
}

TEST_F(Html, MakesNoElementOfAnyTextInAnyKindOfPage) {
  const std::string all = join(awkward_texts(), "<b id=x>");
  for (const char* kind : {"run", "comparison", "fleet"}) {
    const std::string page = report("html", stream_of(kind, all));
    open(page);
    browser.evaluate("$$('details').forEach((each) => each.open = true)");
    browser.evaluate("$$('tbody .link, tbody .heat').forEach((each) => each.click())");
    EXPECT_THAT(texts("#x"), IsEmpty()) << kind;
    EXPECT_THAT(text("h1"), HasSubstr(R"(\x1b]0;x\x07\x1b[2J<b id=x>\xff)")) << kind;
    EXPECT_TRUE(is_sanitized(browser.evaluate("$('main').textContent + document.title").text()))
        << kind;
  }
}

TEST_F(Html, HidesASeriesFromTheKeyboard) {
  open(run_page(made_up_run(), sweep()));
  const std::string both = drawn("#rates");
  EXPECT_THAT(texts("#rates .legend button"), ElementsAre("peer", "tuned"));
  browser.evaluate("$('#rates .legend button').focus()");
  browser.press("Tab");
  browser.press("Enter");
  EXPECT_EQ(text("#rates [aria-pressed=false]"), "tuned");
  EXPECT_EQ(drawn("#rates"), R"([["64 105","128 140","256 37.3"],["64 105","128 140"]])");
  browser.press("Enter");
  EXPECT_EQ(drawn("#rates"), both);
}

TEST_F(Html, SetsRunsSideBySideAndShowsWhatATuningFound) {
  const auto of = [](const char* key, const char* value, const Value& result) {
    return with(result, Value::Map{{key, value}});
  };
  open(side_by_side_page());
  EXPECT_THAT(texts("#runs td"),
              ElementsAre("gemm[m=64]/cpu:0/tuned", "5.00 µs", "4.00 µs −20.0% ±3.1%",
                          "gemm[m=64]/cpu:0/peer", "absent", "6.00 µs"));
  expect_painted("#roofline", 2);
  expect_painted("#rates", 1);

  const Value tuning = from_json(R"({"tuning": {"budget": null, "seed": 1, "problems": [{"id":
    "gemm[m=64]/cpu:0", "candidates": 90, "tried": 4, "winner": "gemm[m=64]/cpu:0/tuned[kc=2]"}]}})");
  open(run_page(
      with(made_up_run(), tuning),
      {{of("tuning", "finalist", made_up_result(64, "tuned[kc=2]", 4000)),
        of("tuning", "finalist", made_up_result(64, "tuned[kc=4]", 5000)),
        of("tuning", "screened", made_up_result(64, "tuned[kc=8]", 7000)), sweep()[0][2]}}));
  EXPECT_EQ(text("#verdict.good h2"), "Found a winner for 1 problem");
  EXPECT_THAT(text("#tuning .lead"), StartsWith("Searched with the seed 1."));
  EXPECT_THAT(texts("#tuning td"),
              ElementsAre("gemm[m=64]/cpu:0", "tuned[kc=2]", "4.00 µs", "1.25× ±3.0%", "4 of 90"));
  EXPECT_EQ(drawn("#tuning"), R"([["1 4000"],["2 5000"],["3 7000"]])");
  EXPECT_THAT(drawn("#roofline"), HasSubstr(R"(["10.7 131","10.7 105"])"));
}

TEST_F(Html, RanksTheKnobsAndPlotsTimeByEachOnesValue) {
  const auto candidate = [](int kc, const char* order, double time_ns) {
    return with(made_up_result(64, "tuned[" + std::to_string(kc) + order + "]", time_ns),
                Value::Map{{"solution", "tuned"},
                           {"tuning", "screened"},
                           {"knobs", Value::Map{{"order", order}, {"kc", kc}, {"same", 1}}}});
  };
  const Value dropped = with(candidate(4, "mn", 1), from_json(R"({"status": "skipped",
    "time_ns": null, "samples_ns": [9000, 8000, 9500]})"));
  const Value tuning = from_json(R"({"seed": 1, "problems": [{"id": "gemm[m=64]/cpu:0",
    "candidates": 4, "tried": 3, "effects": [{"solution": "tuned", "knob": "kc", "ratio": 2, "best": 16},
    {"solution": "tuned", "knob": "order", "ratio": 1.25, "best": "mn"}]}],
    "common": [{"workload": "gemm", "device": "cpu:0", "ratio": 1.125, "problems": [
    {"problem": "gemm[m=64]", "id": "gemm[m=64]/cpu:0/tuned[16nm]", "ratio": 1.25}]}]})");
  open(run_page(with(made_up_run(), Value::Map{{"tuning", tuning}}),
                {{candidate(16, "mn", 4000), candidate(16, "nm", 5000), dropped}}));
  EXPECT_THAT(texts("#knobs td:nth-child(n+3)"),
              ElementsAre("kc", "16", "2.00×", "order", "mn", "1.25×"));
  EXPECT_THAT(texts("#knobs h3"), ElementsAre("kc", "order"));
  EXPECT_EQ(drawn("#knobs"), R"([["2 4000"],["2 5000"],["1 9000"]])");
  EXPECT_THAT(texts("#cases th"), testing::IsSupersetOf({"kc", "order"}));
  EXPECT_THAT(texts("#cases th"), Not(testing::Contains("same")));
  EXPECT_THAT(texts("#common td:nth-child(n+2)"), ElementsAre("tuned[16nm]", "1.25×", "1.13×"));
}

TEST_F(Html, CallsNoneOfATieTheFastest) {
  const Value tied = Value::Map{{"standing", "tied"}};
  open(run_page(made_up_run(), {{with(made_up_result(64, "tuned", 4000), tied),
                                 with(made_up_result(64, "peer", 4040), tied)}}));
  EXPECT_THAT(texts("#cases tbody td:last-child"), ElementsAre("tied", "tied, 1.01× ±3.0%"));
}

TEST_F(Html, ShowsALooserToleranceAndItsErrorBesideTheTime) {
  const Value loose = from_json(
      R"({"validation": {"verdict": "passed", "rms_tolerance": 0.01, "rms_error": 0.0039}})");
  open(run_page(made_up_run(), {{with(made_up_result(64, "int8", 2000), loose),
                                 made_up_result(64, "tuned", 4000)}}));
  browser.click("tbody tr");
  const std::string accuracy = "rms error 0.390% · tolerance 1%";
  EXPECT_THAT(texts("#cases .note td, dialog .message"), ElementsAre(accuracy, accuracy));
  EXPECT_THAT(texts("dialog dd"), testing::IsSupersetOf({"0.390%", "1.00%"}));
}

TEST_F(Html, ShowsAComparisonsRatiosAgainstItsThreshold) {
  open(comparison_page(comparison()));
  EXPECT_THAT(
      text("#verdict.bad"),
      AllOf(StartsWith("Failed on 2 of 3 cases"), HasSubstr("0 unsure"), HasSubstr("it crashed"),
            HasSubstr("drift is unseen"), HasSubstr("the drivers differ")));
  EXPECT_THAT(texts("td.number"),
              ElementsAre("1.00 µs", "1.25 µs", "+25.0%", "+12.5% to +50.0%", "5 / 6",  //
                          "50.0 ns", "", "", "", "– / –",                               //
                          "2.00 ms", "1.00 ms", "−50.0%", "", "1 / 1"));
  EXPECT_EQ(drawn("#cases"), R"([["1.25 1"],["1.13 1","1.5 1"],["0.5 2"],[],["1 0.5","1 2.5"],)"
                             R"(["0.952 0.5","0.952 2.5","1.05 0.5","1.05 2.5"]])");
  expect_painted("#cases", 1);

  browser.evaluate(
      "($('select').value = 'faster', $('select').dispatchEvent(new Event('change')))");
  EXPECT_THAT(texts("td:first-child"), ElementsAre("c"));
  EXPECT_THAT(drawn("#cases"), StartsWith(R"([["0.5 1"],)"));

  open(comparison_page(
      with(comparison(), from_json(R"({"passed": true, "counts": {"unsure": 2}})"))));
  EXPECT_EQ(text("#verdict.warn h2"), "Passed, but the data cannot tell for 2 of 3 cases");
  open(comparison_page(
      with(comparison(), from_json(R"({"outcome": "inconclusive", "counts": {"unsure": 3}})"))));
  EXPECT_EQ(text("#verdict.warn h2"), "Inconclusive: the data cannot tell for 3 of 3 cases");
}

TEST_F(Html, NamesAFleetsBadDevicesWithTheirWorstEvidenceFirst) {
  open(report("html", stream("fleet")));
  EXPECT_THAT(text("#verdict.bad"),
              AllOf(StartsWith("4 of 5 nodes are not ok"), HasSubstr("too few for a median")));
  browser.click(".hosts");
  EXPECT_EQ(trim(browser.evaluate("String(getSelection())").text()), "node[02-04,10]");
  EXPECT_THAT(texts("#findings td:first-child"),
              ElementsAre("node10", "node03", "node04", "node02"));
  const std::string slow = "#findings tbody tr:last-child";
  EXPECT_THAT(text(slow),
              AllOf(HasSubstr("cuda:1 · Example A"), HasSubstr("GPU-21"), HasSubstr("0000:3b:00.0"),
                    HasSubstr("41.0 TFLOP/s"), Not(HasSubstr("just over"))));
  browser.click(slow + " summary");
  EXPECT_THAT(text(slow), HasSubstr("just over"));
  EXPECT_THAT(texts("#groups td.number"),
              ElementsAre("51.3 TFLOP/s", "1.7%", "6", "3.00 TB/s", "1.0%", "5", "250 kop/s",
                          "3.1%", "6", "", "", "1"));

  const Events healthy{stream("fleet")[0], stream("fleet")[1], event("fleet_end")};
  open(report("html", test::with(test::with(healthy, "passed", true), "notes", Value::List{})));
  EXPECT_EQ(text("#verdict.good h2"), "Passed on 1 node");
}

TEST_F(Html, MapsEachNodesWorstDeviceAndShowsThemAllByMouseOrKeyboard) {
  open(report("html", stream("fleet")));
  EXPECT_EQ(json("$$('#map tbody tr').map((row) => [...row.querySelectorAll('.heat')]"
                 ".map((cell) => cell.className.slice(5) + cell.textContent).join())"),
            R"(["missing,missing,missing","level,failed✕,level","blank·,blank·,blank·",)"
            R"("far-below found79,just-below,below found89","level,level,above112"])");

  browser.click("#map tbody .failed");
  EXPECT_THAT(texts(".tip .devices > *"),
              ElementsAre("cuda:0", "no ratio", "failed", "GPU-30 · 0000:1b:00.0 · 570.10",
                          "Its answer was wrong: c[7] is off.", "cuda:1", "100.0%", "",
                          "GPU-31 · 0000:3b:00.0 · 580.65"));
  browser.click("h1");
  browser.evaluate("$('#map .sheet').focus()");
  for (const char* key : {"ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowRight",
                          "ArrowRight", "ArrowRight"})
    browser.press(key);
  EXPECT_EQ(text(".tip:not([hidden]) h3"), "node02 · launch/cuda:*/portable");
  EXPECT_EQ(text(".tip strong"), "89.9%");  // Not rounded up to the tolerance that it missed.
  browser.press("Escape");
  EXPECT_THAT(texts(".tip:not([hidden])"), IsEmpty());

  browser.click("#map th:nth-child(4) button");
  EXPECT_THAT(texts("#map td:first-child"),
              ElementsAre("node03", "node02", "node01", "node10", "node04"));
  browser.click("#map input");
  browser.type("gpu-11");
  EXPECT_THAT(texts("#map td:first-child"), ElementsAre("node01"));
  browser.set_width(360);
  EXPECT_EQ(json("document.documentElement.scrollWidth - document.documentElement.clientWidth"),
            "0");
}

TEST_F(Html, HoldsOnePageOfALargeFleetWithItsBadNodesFirst) {
  open(made_up_fleet_report(html_reporter(), 300));
  EXPECT_EQ(text("#map .controls [role=status]"), "1–64 of 300");
  EXPECT_EQ(json("[$$('#map tbody .heat').length, $$('#map tbody .found').length]"), "[3200,150]");
  EXPECT_THAT(texts("#map tr:nth-child(-n+4) td:first-child"),
              ElementsAre("node7", "node107", "node207", "node0"));
}

}  // namespace
}  // namespace assay::test
