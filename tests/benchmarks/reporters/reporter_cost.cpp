// usage: reporter_cost CASES REPORTER...
//
// What each reporter takes by itself, without the host's reading and sending, for so many results
// of ten samples in ten rounds. The result is a real one of gemm, with another id for each case.
#include <cstdio>

#include <assay/error.hpp>

#include "host/registry/loader.hpp"
#include "tests/support/program.hpp"
#include "tests/support/rig.hpp"

namespace {

using namespace assay;

assay_status count(void* total, const void* /*data*/, uint64_t bytes, const assay_sink* /*sink*/) {
  *static_cast<uint64_t*>(total) += bytes;
  return ASSAY_OK;
}

void measure(const std::string& name, const Value& document, uint64_t cases) {
  constexpr uint64_t cases_in_a_problem = 4;
  const auto& plugin =
      host::load_plugin(test::build_folder() + "/lib/assay/plugins/" + name + ".so");
  const assay_reporter& reporter = plugin.reporters.at(0);
  uint64_t bytes = 0;
  const assay_output output{sizeof output, &bytes, 0, count};
  assay_report* report = nullptr;
  call(reporter.open, reporter.data, "run", nullptr, &output, &report);

  host::Duration took{};
  const auto send = [&](const char* event, const Value& data) {
    const ValueView view(data);
    const auto start = host::Clock::now();
    call(reporter.event, report, event, view.get());
    took += host::Clock::now() - start;
  };
  Value result = document["results"].list().at(0);
  const std::string id = result["id"].text();
  send("run", document["run"]);
  for (uint64_t index = 0; index < cases; ++index) {
    if (index % cases_in_a_problem == 0) send("problem", result);
    const std::string knobs = "[kc=" + std::to_string(index) + "]";
    result.set("id", id + knobs);
    send("solution", Value::Map{{"label", "tuned" + knobs}});
    send("result", result);
    send("solution_end", {});
    if ((index + 1) % cases_in_a_problem == 0) send("problem_end", {});
  }
  send("run_end", {});
  const auto start = host::Clock::now();
  reporter.close(report, Reply().sink());
  took += host::Clock::now() - start;
  std::printf("%-12s %6.2f s %8.1f MB\n", name.c_str(), std::chrono::duration<double>(took).count(),
              static_cast<double>(bytes) / 1e6);
}

}  // namespace

int main(int count, char** arguments) {
  if (count < 3) return std::fputs("usage: reporter_cost CASES REPORTER...\n", stderr), 2;
  const Value document = test::run_assay({"run", "-", "--format", "json"}, R"(
    ceilings: false
    warmup: {iterations: 0, min_time: 0}
    measure: {iterations: 1, rounds: 10}
    benchmarks: [{workload: gemm, params: {m: 64}, solutions: tuned}]
  )")
                             .json();
  for (int index = 2; index < count; ++index)
    measure(arguments[index], document, std::stoull(arguments[1]));
}
