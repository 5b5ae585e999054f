// Makes a workload of a suite's description of one.
#include <list>

#include "native_code/include_scan.hpp"
#include "own_problem.hpp"
#include "parameters.hpp"
#include "python_bridge/interpreter.hpp"

namespace assay::own {
namespace {

Words names_in(const Definition& map) {
  Words names;
  for (const Definition& member : map.members()) names.push_back(member.key());
  return names;
}

class OwnWorkload {
 public:
  OwnWorkload(const Definition& top, const Value& scope)
      : name_(scope["name"].text()),
        help_(trim(top["description"].text("A workload that the suite defines"))),
        definition_(read_workload(top, scope["folder"].text(), names_in(top["params"]))),
        parameters_(read_parameters(top["params"], definition_)) {
    // With no values for the parameters, this finds the faults that every problem would have.
    Value unknown = Value::Map{};
    for (const std::string& name : keys_of(parameters_.defaults)) unknown.set(name, {});
    evaluate_workload(definition_, unknown, top.faults());
    Words preload;
    for (const UserFunction* each : definition_.functions()) {
      if (!each->python) {
        native::report_sources(each->code);
        continue;
      }
      for (const Value& name : each->python->preload.list()) add_once(preload, name.text());
    }
    if (!preload.empty()) python::require_runtime(this, Value::list_of(preload));
  }

  const assay_workload* table() const { return &table_; }

 private:
  static assay_status pose(void* data, const assay_value* params, const assay_problem** problem,
                           const assay_sink* sink) {
    return guarded(sink, [&] {
      auto& self = *static_cast<OwnWorkload*>(data);
      Value values = copy_of(params).otherwise(Value::Map{});
      self.parameters_.derive(self.definition_, values);
      Words faults;
      ProblemSpec spec = evaluate_workload(self.definition_, values, faults);
      if (!faults.empty()) throw Invalid("these parameters do not suit " + faults.front());
      if (spec.unmet_constraint)
        throw Unsupported("the workload's constraint " + in_quotes(*spec.unmet_constraint) +
                          " rules it out");
      for (const auto& [name, expression] : self.parameters_.derived)
        spec.derived.set(name, values[name]);
      *problem = hand_over(make_problem(std::move(spec), self.reference_));
    });
  }

  std::string name_;
  std::string help_;
  WorkloadDefinition definition_;
  Parameters parameters_;
  Schema schema_{parameters_.fields};
  Reference reference_;
  assay_workload table_{.size = sizeof table_,
                        .data = this,
                        .name = name_.c_str(),
                        .help = help_.c_str(),
                        .params = schema_.get(),
                        .metrics = nullptr,
                        .pose = pose,
                        .shape = nullptr,
                        .validate = nullptr,
                        .family = nullptr};
};

const void* define(const Definition& definition, const Value& scope) {
  if (definition["model"])
    throw Unsupported("a Python file needs the plugin python, which is not installed");
  // Never destroyed: the host holds their tables.
  static auto* workloads = new std::list<OwnWorkload>;
  return workloads->emplace_back(definition, scope).table();
}

}  // namespace
}  // namespace assay::own

ASSAY_PLUGIN(plugin) {
  assay::add_definer<assay::own::define>(
      plugin, {.name = "own_workload",
               .help = "A workload from the tensors and the reference that a suite describes",
               .role = ASSAY_WORKLOAD});
}
