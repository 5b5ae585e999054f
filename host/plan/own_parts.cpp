#include "host/plan/own_parts.hpp"

#include "host/system/record.hpp"

namespace assay::host {
namespace {

template <class Define>
auto attempt(const Define& define, const OwnPart& part, Value scope, Diagnostics& diagnostics) {
  scope.set("name", part.name.text);
  scope.set("folder", part.folder);
  decltype(&define({})) offer = nullptr;
  try {
    if (is_plain_name(part.name.text)) {
      offer = &define({definition_of(*part.keys), scope, files_named_by(part)});
    }
  } catch (const Invalid& faults) {
    for (const std::string& fault : split(faults.what(), '\n'))
      diagnostics.add_error_message(fault);
  } catch (const Error& error) {
    diagnostics.error(part.name.at, error.what());
  }
  return offer;
}

}  // namespace

const WorkloadOffer* define_workload(const OwnPart& part, const Inventory& inventory,
                                     Diagnostics& diagnostics) {
  const Value scope = Value::Map{{"facts", to_value(inventory.registry.fact_names())}};
  return attempt(inventory.define_workload, part, scope, diagnostics);
}

const SolutionOffer* define_solution(const SolutionChoice& choice, const WorkloadOffer& workload,
                                     const Words* tensors, const Inventory& inventory,
                                     Diagnostics& diagnostics) {
  if (!choice.own) return nullptr;
  Words knobs;
  for (const Axis& axis : choice.knobs) knobs.push_back(axis.name.text);
  Value scope = Value::Map{{"workload", workload.name},
                           {"params", to_value(names_of_each(workload.params))},
                           {"knobs", to_value(knobs)},
                           {"facts", to_value(inventory.registry.fact_names())}};
  if (tensors != nullptr) scope.set("tensors", to_value(*tensors));
  return attempt(inventory.define_solution, *choice.own, scope, diagnostics);
}

}  // namespace assay::host
