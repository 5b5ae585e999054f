#include "host/plan/problems.hpp"

#include "host/suite/quantity.hpp"

namespace assay::host {
namespace {

const FieldSpec* peer_field(const WorkloadOffer& workload, const Value& params) {
  for (const FieldSpec& field : workload.params) {
    if (field.type == ASSAY_FIELD_PEER && params.has(field.name)) return &field;
  }
  return nullptr;
}

bool is_known(const WorkloadOffer& workload, const Bound& bound) {
  const FieldSpec* peer = peer_field(workload, bound.values);
  return bound.unknown_fact.empty() && (peer == nullptr || bound.values[peer->name].is_integer());
}

/// Both the schema's messages and the workload's start with the parameter's name.
std::string_view subject_of(std::string_view fault) {
  return fault.substr(0, fault.find_first_of(" :,"));
}

}  // namespace

std::vector<PlannedProblem> ProblemPoser::pose(const WorkloadOffer& workload,
                                               const Combination& combination, const Target& target,
                                               const Position& entry) {
  std::vector<PlannedProblem> problems;
  try {
    const Bound bound = bind_fields(workload.params, combination.spellings(),
                                    target.facts != nullptr ? *target.facts : Value(), fact_names_);
    for (Bound& each : with_peers(workload, bound, target)) {
      PlannedProblem problem{workload.name + bracketed(each.shown), each.values,
                             is_known(workload, each), lacks(workload, each, target)};
      if (const FieldSpec* peer = peer_field(workload, each.values);
          peer != nullptr && target.facts != nullptr && !problem.verdict) {
        problem.peer =
            &inventory_.devices_of(*target.offer).devices[each.values[peer->name].count()];
      }
      if (problem.is_known) {
        problem.tensors =
            problem.name == last_checked_.name && problem.params == last_checked_.params
                ? last_checked_.tensors
                : inventory_.check_problem(workload, problem.params);
        last_checked_ = problem;
      }
      problems.push_back(std::move(problem));
    }
  } catch (const Misfits& misfits) {
    for (const std::string& fault : misfits.faults) {
      // check_names() has said which parameters are unknown.
      if (find_named(workload.params, subject_of(fault)) != nullptr)
        diagnostics_.error(combination.position_of(subject_of(fault), entry), fault);
    }
  } catch (const Invalid& fault) {
    diagnostics_.error(combination.position_of(subject_of(fault.what()), entry), fault.what());
  }
  return problems;
}

std::vector<Bound> ProblemPoser::with_peers(const WorkloadOffer& workload, const Bound& bound,
                                            const Target& target) const {
  const FieldSpec* peer = peer_field(workload, bound.values);
  if (peer == nullptr || bound.values[peer->name] != "each" || target.facts == nullptr)
    return {bound};
  std::vector<Bound> each;
  for (uint64_t other = 0; other < inventory_.devices_of(*target.offer).devices.size(); ++other) {
    if (other == target.device) continue;
    each.push_back(bound);
    each.back().values.set(peer->name, other);
    each.back().shown.set(peer->name, other);
  }
  return each.empty() ? std::vector{bound} : each;
}

std::optional<Verdict> ProblemPoser::lacks(const WorkloadOffer& workload, const Bound& bound,
                                           const Target& target) const {
  if (target.facts == nullptr) return std::nullopt;
  const std::string device = device_name(target.backend, target.device);
  if (!bound.unknown_fact.empty()) {
    return Verdict{Status::skipped, device + " does not state its " + bound.unknown_fact +
                                        "; give the size that rests on it as a number"};
  }
  const FieldSpec* field = peer_field(workload, bound.values);
  if (field == nullptr) return std::nullopt;
  const Value& peer = bound.values[field->name];
  if (!peer.is_integer())
    return Verdict{Status::skipped, device + " has no other device for a peer"};
  if (peer.count() == target.device ||
      peer.count() >= inventory_.devices_of(*target.offer).devices.size()) {
    return Verdict{Status::skipped, device + " has no peer " + spell(peer)};
  }
  return std::nullopt;
}

}  // namespace assay::host
