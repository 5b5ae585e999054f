#include "offers.hpp"

#include <array>

#include <fmt/core.h>

#include <assay/solution.h>
#include <assay/workload.h>

namespace assay::python {
namespace {

/// Each workload that PyTorch has, with the module of assay.peers that holds its formula.
constexpr std::array<std::pair<const char*, const char*>, 13> formulas{{
    {"vector_add", "streaming"},
    {"bandwidth", "streaming"},
    {"elementwise", "streaming"},
    {"reduction", "streaming"},
    {"transfer", "streaming"},
    {"gemm", "products"},
    {"grouped_gemm", "products"},
    {"conv2d", "layers"},
    {"rmsnorm", "layers"},
    {"softmax", "layers"},
    {"swiglu", "layers"},
    {"rope", "layers"},
    {"attention", "layers"},
}};

SolutionSpec torch_solution(bool compiles, const char* workload, const char* create,
                            Value options) {
  Value::List preload{"torch"};
  if (compiles) preload.emplace_back("torch._dynamo");
  options.set("compiles", compiles);
  return {.name = compiles ? "torch_compile" : "torch",
          .help = compiles ? "torch.compile on cpu, cuda or hip; it runs only where it is named"
                           : "Eager PyTorch on cpu, cuda or hip; it runs only where it is named",
          .workload = workload,
          .create = create,
          .preload = preload,
          .options = [options](const Job& /*job*/, const Value& /*knobs*/) { return options; }};
}

}  // namespace

std::vector<PythonDefiner> bundled_definers() {
  return {{ASSAY_WORKLOAD, "model", "assay.models.definitions:define_workload"},
          {ASSAY_SOLUTION, "model", "assay.models.definitions:define_solution"}};
}

std::vector<SolutionSpec> bundled_solutions() {
  std::vector<SolutionSpec> solutions;
  for (const bool compiles : {false, true}) {
    for (const auto& [workload, module] : formulas) {
      solutions.push_back(
          torch_solution(compiles, workload, "assay.peers.solution:create",
                         Value::Map{{"formula", fmt::format("{}:{}", module, workload)}}));
    }
    solutions.push_back(
        torch_solution(compiles, "model", "assay.models.solution:create", Value::Map{}));
  }
  return solutions;
}

}  // namespace assay::python
