// How true and how quick the cuda backend's times are. It needs an NVIDIA card, and exits 1 if a
// target is missed.
//
//   gpu_targets timers [N...]      each timer beside this program's own trace of one vector add
//   gpu_targets reference SUITE    five runs of the suite: how long each takes, and how they agree
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "host/measure/statistics.hpp"
#include "plain_trace.hpp"
#include "tests/support/program.hpp"

namespace assay::test {
namespace {

Ended run(const std::string& suite, Words flags = {}) {
  flags.insert(flags.begin(), {"run", suite, "--format", "json"});
  Ended ended = run_assay(flags);
  if (ended.status == 0) return ended;
  Words causes{ended.err};
  const Value document = ended.out.empty() ? Value() : ended.json();
  for (const Value& result : document["results"].list()) add_once(causes, result["message"].text());
  throw Failed(join(causes, "\n"));
}

double reported_ns(int n, bool cold, const char* timer) {
  const Scratch scratch;
  scratch.write("add.cu", add_source);
  const std::string suite =
      scratch.write("add.yaml", fmt::format(R"yaml(
backends: [cuda]
devices: [0]
verify: false
measure: {{timer: {}, cache: {}}}
benchmarks:
  - workload: vector_add
    params: {{n: {}}}
    solutions:
      - {{name: add, source: add.cu, entry: add, args: [a, b, c, "i32:n"], grid: ["ceil_div(n, 1024)"], block: [256]}}
)yaml",
                                            timer, cold ? "cold" : "warm", n));
  return run(suite).result("add")["time_ns"]["median"].real();
}

bool show_timers(std::vector<int> sizes) {
  if (sizes.empty()) sizes = {1 << 10, 1 << 16, 1 << 20, 1 << 22, 1 << 24, 3 << 27};
  PlainTrace plain;
  bool met = true;
  fmt::print(
      "microseconds; `auto` must be within 3% or 0.2 of `plain`\n{:>10} {:>5} {:>9} {:>9} {:>9} "
      "{:>9}\n",
      "n", "cache", "plain", "auto", "graph", "events");
  for (const int n : sizes) {
    for (const bool cold : {false, true}) {
      const double plain_ns = host::median(plain.times_ns(n, cold));
      const double auto_ns = reported_ns(n, cold, "auto");
      const bool near = std::abs(auto_ns - plain_ns) <= std::max(0.03 * plain_ns, 200.0);
      fmt::print("{:>10} {:>5} {:>9.2f} {:>9.2f} {:>9.2f} {:>9.2f}  {}\n", n,
                 cold ? "cold" : "warm", plain_ns / 1e3, auto_ns / 1e3,
                 reported_ns(n, cold, "graph") / 1e3, reported_ns(n, cold, "events") / 1e3,
                 near ? "ok" : "MISSED");
      met = met && near;
    }
  }
  return met;
}

bool show_reference(const std::string& suite) {
  run(suite);  // It fills the compile cache.
  bool met = true;
  std::map<std::string, std::vector<double>> medians_ns;
  for (int count = 0; count < 5; ++count) {
    const Ended ended = run(suite);
    const double took_s = host::to_ns(ended.took) / 1e9;
    fmt::print("a run took {:.1f} s, of 8  {}\n", took_s, took_s <= 8 ? "ok" : "MISSED");
    met = met && took_s <= 8;
    const Value document = ended.json();
    for (const Value& result : document["results"].list()) {
      if (result["validation"]["verdict"] != "passed") {
        throw Failed(result["id"].text() + " was not verified: " + result["message"].text());
      }
      medians_ns[result["id"].text()].push_back(result["time_ns"]["median"].real());
    }
  }
  fmt::print("microseconds; the runs must agree within 2% or 0.1\n");
  for (const auto& [id, times_ns] : medians_ns) {
    const auto [least, most] = std::ranges::minmax(times_ns);
    const bool near = most - least <= std::max(0.02 * host::median(times_ns), 100.0);
    fmt::print("{:>10.2f} to {:>10.2f}  {:6} {}\n", least / 1e3, most / 1e3, near ? "ok" : "MISSED",
               id);
    met = met && near;
  }
  return met;
}

int show(const Words& words) {
  if (words.size() == 2 && words[0] == "reference") return show_reference(words[1]) ? 0 : 1;
  if (words.empty() || words[0] != "timers") {
    fmt::print(stderr, "usage: gpu_targets timers [N...] | reference SUITE\n");
    return 2;
  }
  std::vector<int> sizes;
  for (size_t at = 1; at < words.size(); ++at) sizes.push_back(std::stoi(words[at]));
  return show_timers(sizes) ? 0 : 1;
}

}  // namespace
}  // namespace assay::test

int main(int count, char** arguments) {
  try {
    return assay::test::show({arguments + 1, arguments + count});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
