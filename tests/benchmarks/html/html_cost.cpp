// usage: html_cost write|open|fleet
// What the html report costs on made-up results: the reporter's time, or Chromium's time to open
// the page of a run or a fleet. Run it on an idle machine. It is built with the reporter's tests.
#include <fmt/core.h>

#include <assay/error.hpp>

#include "host/measure/statistics.hpp"
#include "tests/plugins/reporters/html/browser.hpp"
#include "tests/plugins/reporters/html/made_up.hpp"

namespace assay::test {
namespace {

constexpr uint64_t samples = 100;
constexpr uint64_t solutions = 4;

double seconds_since(host::Clock::time_point start) {
  return host::to_ns(host::Clock::now() - start) / 1e9;
}

/// Of 25 workloads, so that the page has as many charts as it draws at once.
Value nth_result(uint64_t index) {
  const uint64_t size = 16 + index / solutions;
  const double gflops = 180 - 30 * static_cast<double>(index % solutions) -
                        static_cast<double>(index * 7919 % 2003) / 100;
  Value result = made_up_result(size, fmt::format("solution{}", index % solutions),
                                2 * static_cast<double>(size * size * size) / gflops, samples);
  result.set("workload", fmt::format("workload{}", size % 25));
  return result;
}

/// Only the reporter's own calls are timed. The results repeat after 1,000, under new ids.
void show_writing(uint64_t cases) {
  Value::List results;
  for (uint64_t index = 0; index < 1000; ++index) results.push_back(nth_result(index));
  uint64_t bytes = 0;
  const assay_output output{sizeof output, &bytes, 0,
                            [](void* total, const void*, uint64_t more, const assay_sink*) {
                              *static_cast<uint64_t*>(total) += more;
                              return assay_status{ASSAY_OK};
                            }};
  const assay_reporter& reporter = html_reporter();
  assay_report* report = nullptr;
  call(reporter.open, reporter.data, "run", nullptr, &output, &report);
  double seconds = 0;
  const auto send = [&](const char* name, const Value& data) {
    const ValueView view(data);
    const auto start = host::Clock::now();
    call(reporter.event, report, name, view.get());
    seconds += seconds_since(start);
  };
  send("run", made_up_run());
  for (uint64_t index = 0; index < cases; ++index) {
    const std::string problem = fmt::format("gemm[m={}]", index / solutions);
    if (index % solutions == 0) {
      send("problem",
           Value::Map{{"id", problem}, {"count", cases / solutions}, {"results", solutions}});
    }
    Value& result = results[index % results.size()];
    result.set("id", problem + "/cpu:0/" + result["solution"].text());
    send("result", result);
  }
  send("run_end", {});
  reporter.close(report, nullptr);
  fmt::print("{:>7} cases: written in {:.2f} s, {:.1f} MB\n", cases, seconds,
             static_cast<double>(bytes) / 1e6);
}

/// Each time is in a new browser, which has compiled none of the page's scripts.
void show_opening(uint64_t cases) {
  std::vector<Value::List> problems(cases / solutions);
  for (uint64_t index = 0; index < cases; ++index) {
    problems[index / solutions].push_back(nth_result(index));
  }
  const Scratch scratch;
  const std::string page = run_page(made_up_run(), problems);
  const std::string path = scratch.write("page.html", page);
  std::vector<double> seconds(3);
  Value charts;
  for (double& each : seconds) {
    Browser browser;
    const auto start = host::Clock::now();
    browser.open(path);
    each = seconds_since(start);
    charts = browser.evaluate("Object.keys(Chart.instances).length");
  }
  fmt::print("{:>7} cases, {:.1f} MB: open with {} charts drawn in {:.2f} s (median of 3)\n", cases,
             static_cast<double>(page.size()) / 1e6, charts.count(), host::median(seconds));
}

void show_fleet(uint64_t nodes) {
  const Scratch scratch;
  const std::string page = made_up_fleet_report(html_reporter(), nodes);
  const std::string path = scratch.write("page.html", page);
  Browser browser;
  auto start = host::Clock::now();
  browser.open(path);
  const double opening = seconds_since(start);
  start = host::Clock::now();
  browser.evaluate("$('#map th:last-child button').click()");
  browser.evaluate("null");
  fmt::print("{:>6} nodes, {:.1f} MB: open in {:.2f} s, sorted by a case in {:.2f} s\n", nodes,
             static_cast<double>(page.size()) / 1e6, opening, seconds_since(start));
}

}  // namespace
}  // namespace assay::test

int main(int count, char** arguments) {
  const std::string what = count == 2 ? arguments[1] : "";
  if (what == "write") {
    for (const uint64_t cases : {25'000U, 50'000U, 100'000U}) assay::test::show_writing(cases);
  } else if (what == "open") {
    assay::test::show_opening(10'000);
  } else if (what == "fleet") {
    for (const uint64_t nodes : {1000U, 10'000U}) assay::test::show_fleet(nodes);
  } else {
    fmt::print(stderr, "usage: html_cost write|open|fleet\n");
    return 2;
  }
}
