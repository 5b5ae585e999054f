#include "host/plan/problems.hpp"

#include <algorithm>

#include "host/suite/quantity.hpp"

namespace assay::host {

void PlannedProblem::complete(const ProblemOutline& outline) {
  for (const auto& [name, value] : outline.derived.map()) {
    params.set(name, value);
    shown.set(name, value);
  }
  files = outline.files;
  if (outline.unsupported && !verdict) verdict = {Status::skipped, *outline.unsupported};
}

std::vector<PlannedProblem> problems_for(const WorkloadOffer& workload, const FieldTexts& params,
                                         const Target& target, const Inventory& inventory,
                                         const Words& fact_names) {
  Bound bound = bind_fields(workload.params, params,
                            target.facts != nullptr ? *target.facts : Value(), fact_names);
  const auto peer_field = std::ranges::find_if(workload.params, [&](const FieldSpec& field) {
    return field.type == ASSAY_FIELD_PEER && bound.values.has(field.name);
  });
  const bool has_peer = peer_field != workload.params.end();

  const auto problem_as_bound = [&] {
    const Value peer = has_peer ? bound.values[peer_field->name] : Value();
    PlannedProblem problem{bound.shown, bound.values,
                           bound.unknown_fact.empty() && (!has_peer || peer.is_integer())};
    if (target.facts == nullptr) return problem;
    const auto skip = [&](const std::string& reason) {
      problem.verdict = {Status::skipped, device_name(target.backend, target.device) + reason};
    };
    const Value::List& devices = inventory.devices_of(*target.offer).devices;
    if (!bound.unknown_fact.empty()) {
      skip(" does not state its " + bound.unknown_fact +
           "; give the size that depends on it as a number");
    } else if (has_peer && !peer.is_integer()) {
      skip(" has no other device for a peer");
    } else if (has_peer && (peer.count() == target.device || peer.count() >= devices.size())) {
      skip(" has no peer " + spell(peer));
    } else if (has_peer) {
      problem.peer = &devices[peer.count()];
    }
    return problem;
  };

  std::vector<PlannedProblem> problems;
  if (has_peer && bound.values[peer_field->name] == "each" && target.facts != nullptr) {
    for (uint64_t other = 0; other < inventory.devices_of(*target.offer).devices.size(); ++other) {
      if (other == target.device) continue;
      bound.values.set(peer_field->name, other);
      bound.shown.set(peer_field->name, other);
      problems.push_back(problem_as_bound());
    }
  }
  if (problems.empty()) problems.push_back(problem_as_bound());
  return problems;
}

}  // namespace assay::host
