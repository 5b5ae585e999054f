// A browser that shows the reporter's pages, and the data that several tests show in it.
#pragma once

#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "host/results/serial.hpp"
#include "tests/plugins/reporters/bundled/reports.hpp"
#include "tests/plugins/reporters/html/browser.hpp"
#include "tests/plugins/reporters/html/made_up.hpp"

namespace assay::test {

using host::from_json;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::StartsWith;

inline Value with(Value map, const Value& changes) {
  for (const auto& [key, value] : changes.map()) map.set(key, value);
  return map;
}

/// Two solutions at three sizes, of which two fit in the cache; and one wrong answer, which still
/// carries samples and rates.
inline std::vector<Value::List> sweep() {
  const Value wrong = with(made_up_result(64, "mine", 777), from_json(R"({"status": "wrong",
    "time_ns": null, "message": "d[3, 17] is off", "series": {"time_s": [0, 1], "gflops": [7, 7]},
    "dump": [{"name": "d", "first": 208, "values": [1.5, "nan"], "wrong": 209, "expected": 0.25}]})"));
  return {{made_up_result(64, "tuned", 4000), made_up_result(64, "peer", 5000), wrong},
          {made_up_result(128, "peer", 30'000), made_up_result(128, "tuned", 40'000)},
          {made_up_result(256, "tuned", 200'000), made_up_result(256, "peer", 900'000)}};
}

inline Value comparison() {
  return from_json(R"({"old": {"suite": "old"}, "new": {"suite": "new"}, "method": "separate",
    "threshold": 0.05, "fail_on": ["slower", "broken"], "passed": false,
    "counts": {"slower": 1, "broken": 1, "faster": 1, "unsure": 0},
    "notes": ["drift is unseen"], "warnings": ["the drivers differ"], "cases": [
    {"id": "a", "verdict": "slower", "ratio": 1.25, "ratio_low": 1.125, "ratio_high": 1.5,
     "old_ns": 1000, "new_ns": 1250, "old_rounds": 5, "new_rounds": 6, "fails": true},
    {"id": "b", "verdict": "broken", "ratio": null, "old_ns": 50, "new_ns": null, "fails": true,
     "message": "it crashed"},
    {"id": "c", "verdict": "faster", "ratio": 0.5, "ratio_low": null, "ratio_high": null,
     "old_ns": 2e6, "new_ns": 1e6, "old_rounds": 1, "new_rounds": 1, "fails": false}]})");
}

/// One case at each size from 1 up. A table shows 50 at a time.
inline std::vector<Value::List> many_cases(uint64_t count) {
  std::vector<Value::List> many;
  for (uint64_t size = 1; size <= count; ++size) many.push_back({made_up_result(size, "tuned", 9)});
  return many;
}

/// The runs "before" and "after", of which only the second has `peer`.
inline std::string side_by_side_page() {
  const auto of = [](const char* key, const char* value, const Value& result) {
    return with(result, Value::Map{{key, value}});
  };
  const Value::List runs{of("label", "before", made_up_run()), of("label", "after", made_up_run())};
  return run_page(with(made_up_run(), Value::Map{{"runs", runs}}),
                  {{of("run", "after", made_up_result(64, "tuned", 4000)),
                    of("run", "before", made_up_result(64, "tuned", 5000)),
                    of("run", "after", made_up_result(64, "peer", 6000))}});
}

/// Chromium is slow to start, so the tests share one.
inline Browser& shared_browser() {
  static Browser browser;
  return browser;
}

/// Every page must be free of errors, and ask for nothing but its own file.
class Html : public testing::Test {
 protected:
  void SetUp() override { browser.reset(); }

  void TearDown() override {
    EXPECT_THAT(browser.errors, IsEmpty());
    EXPECT_THAT(browser.requests,
                AllOf(Not(IsEmpty()), Each(StartsWith("file://" + files.path()))));
  }

  void open(const std::string& page) {
    browser.open(files.write(std::to_string(++pages_) + ".html", page));
  }

  std::string json(const std::string& expression) {
    return host::to_json(browser.evaluate(expression));
  }
  std::string text(const std::string& selector) { return join(texts(selector), "\n"); }
  Words texts(const std::string& selector) {
    const Value found = browser.evaluate("$$('" + selector + "').map((each) => each.innerText)");
    Words all;
    for (const Value& each : found.list()) all.push_back(each.text());
    return all;
  }

  /// The chart's points that lie within its area, as lists of "x y" for each dataset.
  std::string drawn(const std::string& selector, int place = 0) {
    return json("Chart.getChart($$('" + selector + " canvas')[" + std::to_string(place) + R"(])
      .getSortedVisibleDatasetMetas().sort((a, b) => a.index - b.index).map((meta) => meta.data
        .map((element, index) => ({element, ...meta.controller.getParsed(index)}))
        .filter(({element}) => !element.skip && meta.controller.chart.isPointInArea(element))
        .map(({x, y}) => `${Number(x.toPrecision(3))} ${Number(y.toPrecision(3))}`)))");
  }

  /// Whether there are `count` charts, and each has pixels in the colour of its first dataset.
  void expect_painted(const std::string& selector, size_t count) {
    const Value painted = browser.evaluate("$$('" + selector + R"( canvas').map((canvas) => {
      const {data: {datasets}, chartArea: {left, top, width, height}} = Chart.getChart(canvas);
      const [r, g, b] = datasets[0].backgroundColor.match(/\w\w/g).map((hex) => parseInt(hex, 16));
      const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
      copy.drawImage(canvas, 0, 0);
      const {data} = copy.getImageData(left, top, width, height);
      return data.some((red, at) =>
        at % 4 === 0 && Math.hypot(red - r, data[at + 1] - g, data[at + 2] - b) < 8);
    }))");
    EXPECT_TRUE(painted == Value::List(count, true)) << selector << host::to_json(painted);
  }

  /// Types the words into the section's filter, in place of what it holds.
  void filter(const std::string& section, const std::string& words) {
    browser.evaluate("($('" + section + " input').focus(), $('" + section + " input').select())");
    browser.type(words);
  }

  Scratch files;
  Browser& browser = shared_browser();

 private:
  int pages_ = 0;
};

}  // namespace assay::test
