#include "tests/plugins/reporters/html/made_up.hpp"

#include <fmt/core.h>

#include "host/registry/loader.hpp"
#include "host/results/serial.hpp"
#include "host/worker/open_report.hpp"
#include "tests/support/rig.hpp"

namespace assay::test {
namespace {

using host::packed_event;

std::string page_of(const std::string& kind, const Words& events) {
  host::OpenReport report(html_reporter(), kind, {}, 0);
  const std::string text = report.send(events);
  return text + report.close();
}

constexpr uint64_t fleet_devices = 8;
constexpr uint64_t fleet_cases = 50;

std::string fleet_case(uint64_t index, const std::string& device) {
  return fmt::format("gemm[k=8192,m={},n=8192]/{}/cublas", 256 * (index + 1), device);
}

Value made_up_node(uint64_t number) {
  const bool has_slow = number % 100 == 7;
  Value::List devices;
  Value::List findings;
  for (uint64_t index = 0; index < fleet_devices; ++index) {
    const bool is_slow = has_slow && index == 5;
    const uint64_t serial = number * fleet_devices + index;
    const std::string id = fmt::format("cuda:{}", index);
    Value device = Value::Map{{"id", id},
                              {"group", 0},
                              {"uuid", fmt::format("GPU-5e1f00d2-77ab-4c09-b3e8-{:012x}", serial)},
                              {"pci", fmt::format("0000:{}b:00.0", index + 1)},
                              {"driver", "580.65"},
                              {"verdict", is_slow ? "slow" : "ok"}};
    Value::List ratios;
    for (uint64_t place = 0; place < fleet_cases; ++place) {
      const auto noise = static_cast<double>(serial * 7919 % 401 + (serial + 1) * place * 31 % 199);
      const double ratio = (is_slow ? 0.77 : 0.97) + noise / 1e4;
      ratios.emplace_back(ratio);
      if (!is_slow) continue;
      findings.emplace_back(Value::Map{
          {"verdict", "slow"},
          {"device", id},
          {"uuid", device["uuid"]},
          {"pci", device["pci"]},
          {"id", fleet_case(place, id)},
          {"metric", "gflops"},
          {"value", 5e4 * ratio},
          {"median", 5e4},
          {"reason", fmt::format("It gives {:.1f} TFLOP/s, and the median is 50.0.", 50 * ratio)}});
    }
    device.set("ratios", std::move(ratios));
    devices.push_back(std::move(device));
  }
  return Value::Map{{"name", fmt::format("node{}", number)},
                    {"verdict", has_slow ? "slow" : "ok"},
                    {"findings", std::move(findings)},
                    {"devices", std::move(devices)}};
}

void give_standing(Value& result, const Value& first, int rank) {
  const double ratio = result["time_ns"]["median"].real() / first["time_ns"]["median"].real();
  Value metrics = result["metrics"];
  metrics.set("vs_fastest", ratio);
  metrics.set("vs_fastest_low", 0.97 * ratio);
  metrics.set("vs_fastest_high", 1.01 * ratio);
  result.set("metrics", metrics);
  result.set("standing", result["standing"].otherwise(rank == 0 ? "fastest" : "behind"));
}

}  // namespace

const assay_reporter& html_reporter() {
  return host::load_plugin(build_folder() + "/lib/assay/plugins/html.so").reporters.at(0);
}

Value made_up_run() {
  return host::from_json(R"({"suite": "nightly", "started": "2026-01-31T02:00:00Z",
    "complete": true, "machine": {"name": "node07"}, "version": "0.1.0",
    "devices": [{"id": "cpu:0", "name": "Example CPU", "threads": 4}]})");
}

Value made_up_result(uint64_t size, const std::string& solution, double median_ns,
                     uint64_t samples) {
  static const Value alike = host::from_json(R"({"workload": "gemm", "backend": "cpu", "device": 0,
    "settings": "", "started": "2026-01-31T02:00:01Z", "status": "ok", "message": "",
    "warnings": [], "knobs": {"isa": "avx2", "kc": 256, "mc": 96}, "converged": true,
    "validation": {"verdict": "passed", "checks": 6, "coverage": "every element"},
    "method": {"strategy": "precise", "timer": "wall", "cache": "warm", "batch": 1, "threads": 4},
    "warmup_iterations": 10, "details": {"workspace_bytes": 16384}})");
  const uint64_t flops = 2 * size * size * size;
  const uint64_t bytes = 12 * size * size;
  const double gflops = static_cast<double>(flops) / median_ns;
  Value::List times;
  for (uint64_t index = 0; index < samples; ++index) {
    times.emplace_back(median_ns * (0.95 + static_cast<double>(index * 37 % 101) / 1000));
  }
  Value::List tensors;
  for (const char* name : {"a", "b", "d"}) {
    tensors.emplace_back(Value::Map{{"name", name},
                                    {"dtype", "f32"},
                                    {"sizes", Value::List{size, size}},
                                    {"strides", Value::List{size, 1}}});
  }

  Value result = alike;
  result.set("id", fmt::format("gemm[m={}]/cpu:0/{}", size, solution));
  result.set("problem", fmt::format("gemm[m={}]", size));
  result.set("params", Value::Map{{"m", size}, {"dtype", "f32"}});
  result.set("solution", solution.substr(0, solution.find('[')));
  result.set("samples_ns", std::move(times));
  result.set("round_medians_ns", Value::List(1, median_ns));
  result.set("round_samples", Value::List(1, samples));
  result.set("time_ns", Value::Map{{"median", median_ns},
                                   {"min", 0.95 * median_ns},
                                   {"max", 1.05 * median_ns},
                                   {"mean", 1.001 * median_ns},
                                   {"stddev", 0.029 * median_ns},
                                   {"p95", 1.045 * median_ns},
                                   {"p99", 1.049 * median_ns},
                                   {"ci_low", 0.99 * median_ns},
                                   {"ci_high", 1.02 * median_ns}});
  result.set(
      "work",
      Value::Map{{"flops", flops}, {"read_bytes", bytes / 3 * 2}, {"write_bytes", bytes / 3}});
  result.set("metrics", Value::Map{{"gflops", gflops},
                                   {"gbps", static_cast<double>(bytes) / median_ns},
                                   {"arithmetic_intensity", static_cast<double>(size) / 6},
                                   {"peak_gflops", 200.0},
                                   {"peak_gbps", 40.0},
                                   {"efficiency", gflops / 200}});
  result.set("roofline", Value::Map{{"bound", "arithmetic"}, {"fits_in_cache", size < 200}});
  result.set("tensors", std::move(tensors));
  return result;
}

std::string run_page(const Value& run, const std::vector<Value::List>& problems) {
  Words events{packed_event("run", run)};
  for (const Value::List& results : problems) {
    events.push_back(packed_event("problem", Value::Map{{"id", results.front()["problem"]},
                                                        {"settings", results.front()["settings"]},
                                                        {"count", problems.size()},
                                                        {"results", results.size()}}));
    int rank = 0;
    for (Value result : results) {
      if (result.has("time_ns") && result["tuning"] != "screened")
        give_standing(result, results.front(), rank);
      result.set("rank", result.has("time_ns") ? rank++ : -1);
      events.push_back(packed_event("result", result));
    }
    events.push_back(packed_event("an_event_of_a_later_version", {}));
  }
  events.push_back(packed_event("run_end", {}));
  return page_of("run", events);
}

std::string comparison_page(const Value& document) {
  Value head = document;
  head.set("cases", {});
  Words events{packed_event("comparison", head)};
  for (const Value& each : document["cases"].list()) events.push_back(packed_event("case", each));
  events.push_back(packed_event("comparison_end", {}));
  return page_of("comparison", events);
}

std::string made_up_fleet_report(const assay_reporter& reporter, uint64_t nodes) {
  Value::List cases;
  for (uint64_t place = 0; place < fleet_cases; ++place) {
    cases.emplace_back(Value::Map{{"id", fleet_case(place, "cuda:*")},
                                  {"metric", "gflops"},
                                  {"median", 5e4},
                                  {"spread", 0.013},
                                  {"devices", nodes * fleet_devices}});
  }
  Words slow;
  for (uint64_t number = 7; number < nodes; number += 100) slow.push_back(std::to_string(number));
  const Value group = Value::Map{{"name", "Example GPU"},
                                 {"backend", "cuda"},
                                 {"devices", nodes * fleet_devices},
                                 {"cases", cases}};
  const Value fleet =
      Value::Map{{"suite", "acceptance"},
                 {"tolerance", 0.1},
                 {"passed", false},
                 {"counts", Value::Map{{"ok", nodes - slow.size()}, {"slow", slow.size()}}},
                 {"hostlist", "node[" + join(slow, ",") + "]"},
                 {"notes", Value::List{}},
                 {"groups", Value::List(1, group)}};
  host::OpenReport report(reporter, "fleet", {}, 0);
  std::string text = report.send({packed_event("fleet", fleet)});
  for (uint64_t number = 0; number < nodes; ++number)
    text += report.send({packed_event("node", made_up_node(number))});
  text += report.send({packed_event("fleet_end", {})});
  return text + report.close();
}

}  // namespace assay::test
