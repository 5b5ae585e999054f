// Solutions and workloads that are written in Python.
#include "function_solution.hpp"
#include "native_code/include_scan.hpp"
#include "offers.hpp"
#include "python_bridge/helper.hpp"
#include "python_bridge/user_python.hpp"
#include "workload.hpp"

namespace assay::python {
namespace {

/// The fields of api.py's SolutionSpec or WorkloadSpec; null after a fault.
Value define_in_python(std::string_view role, const Definition& top, const Value& scope) {
  for (const PythonDefiner& definer : bundled_definers()) {
    if (definer.role != role || !top[definer.key]) continue;
    try {
      Value spec = ask_any_python(
          ".definers:define",
          Value::Map{{"definer", definer.function}, {"tree", top.tree()}, {"scope", scope}});
      for (const Value& file : spec["files"].list()) native::report_source(file.text());
      return spec;
    } catch (const Invalid& faults) {
      top.faults().emplace_back(faults.what());  // They have their places.
      return {};
    }
  }
  throw Unsupported("it names no Python file");
}

const void* define_solution(const Definition& top, const Value& scope) {
  if (names_python_file(top)) return offer_solution(read_function_solution(top, scope));
  const Value spec = define_in_python(ASSAY_SOLUTION, top, scope);
  if (spec.is_null()) return nullptr;
  Words files;
  for (const Value& file : spec["files"].list()) files.push_back(file.text());
  return offer_solution(
      {.name = scope["name"].text(),
       .help = spec["help"].text(),
       .workload = scope["workload"].text(),
       .create = spec["create"].text(),
       .preload = spec["preload"],
       .backend = spec["backend"].otherwise("").text(),
       .files = files,
       .options = [spec](const Job& /*job*/, const Value& /*knobs*/) { return spec["options"]; }});
}

const void* define_workload(const Definition& top, const Value& scope) {
  const Value spec = define_in_python(ASSAY_WORKLOAD, top, scope);
  return spec.is_null() ? nullptr : offer_workload(scope["name"].text(), spec);
}

}  // namespace
}  // namespace assay::python

ASSAY_PLUGIN(plugin) {
  using namespace assay::python;
  assay::add_definer<define_solution>(plugin,
                                      {.name = "python_solution",
                                       .help = "A solution from a Python file that a suite names",
                                       .role = ASSAY_SOLUTION});
  assay::add_definer<define_workload>(plugin,
                                      {.name = "python_workload",
                                       .help = "A workload from a Python file that a suite names",
                                       .role = ASSAY_WORKLOAD});
  for (SolutionSpec& spec : bundled_solutions())
    plugin.add(ASSAY_SOLUTION, offer_solution(std::move(spec)));
}
