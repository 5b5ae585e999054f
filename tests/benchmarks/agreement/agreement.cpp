// assay beside Google Benchmark, each with its defaults, on one function at two lengths: the ratio
// of the times that they report, and of the wall time that they take. Run it on an idle machine.
#include <fmt/core.h>

#include "common/text.hpp"
#include "host/measure/statistics.hpp"
#include "tests/support/program.hpp"
#include "tests/support/rig.hpp"

namespace assay::test {
namespace {

struct Answer {
  double reported_ns;
  double wall_ns;
};

std::string benchmarks_folder() { return build_folder() + "/tests/benchmarks"; }

Answer ask_assay(const std::string& steps) {
  const Ended ended =
      run_assay({"run", "--workload", "chain", "--param", "steps=" + steps, "--format", "json",
                 "--plugin-path", benchmarks_folder() + "/plugins"});
  return {ended.result("call")["time_ns"]["median"].real(), host::to_ns(ended.took)};
}

Answer ask_google(const std::string& steps) {
  const Ended ended =
      Program({{benchmarks_folder() + "/programs/google_chain", steps, "--benchmark_format=json"}})
          .wait();
  return {ended.json()["benchmarks"].list().at(0)["real_time"].real(), host::to_ns(ended.took)};
}

std::string with_interval(const std::vector<double>& ratios) {
  const host::Interval interval = host::median_interval(ratios).value_or(host::Interval{});
  return fmt::format("{:.3f} ({:.3f} to {:.3f})", host::median(ratios), interval.low,
                     interval.high);
}

void compare(double wanted_ns, double step_ns) {
  constexpr int pairs = 30;
  const std::string steps = std::to_string(std::llround(wanted_ns / step_ns));
  std::vector<double> ours_ns;
  std::vector<double> reported;
  std::vector<double> wall;
  for (int pair = 0; pair < pairs; ++pair) {
    const bool ours_first = pair % 2 == 0;
    const Answer first = ours_first ? ask_assay(steps) : ask_google(steps);
    const Answer second = ours_first ? ask_google(steps) : ask_assay(steps);
    const Answer& ours = ours_first ? first : second;
    const Answer& theirs = ours_first ? second : first;
    ours_ns.push_back(ours.reported_ns);
    reported.push_back(ours.reported_ns / theirs.reported_ns);
    wall.push_back(ours.wall_ns / theirs.wall_ns);
  }
  fmt::print("{:>9}   reported time {}   wall time {}\n", time_text(host::median(ours_ns)),
             with_interval(reported), with_interval(wall));
}

}  // namespace
}  // namespace assay::test

int main() {
  const double step_ns = assay::test::ask_assay("100000").reported_ns / 100'000;
  fmt::print(
      "assay over Google Benchmark: the median of 30 alternating pairs, and its 95% interval\n");
  assay::test::compare(200, step_ns);
  assay::test::compare(1e6, step_ns);
}
