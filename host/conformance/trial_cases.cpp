#include "host/conformance/trial_cases.hpp"

#include <bit>

#include "host/conformance/parameter_variations.hpp"
#include "host/conformance/static_rules.hpp"
#include "host/plan/grid.hpp"
#include "host/plan/rank_layout.hpp"
#include "host/run/device_locks.hpp"
#include "host/run/request.hpp"
#include "host/suite/quantity.hpp"

namespace assay::host {
namespace {

using namespace std::chrono_literals;

const Settings& brief_settings() {
  static const Settings settings = [] {
    Settings brief;
    brief.timeout = trial_step_limit;
    brief.method.warmup = {.automatic = false, .iterations = 0, .min_time = {}};
    brief.method.stop = {.strategy = Strategy::fixed, .iterations = 1};
    brief.method.cache = Cache::warm;
    brief.method.timer = wall_timer;
    brief.method.batch = 1;
    return brief;
  }();
  return settings;
}

bool is_size(const FieldSpec& field) {
  return field.type == ASSAY_FIELD_INTEGER && !field.is_derived &&
         (field.always_in_id || field.unit == "bytes");
}

CaseCost cost_of(const PlannedCase& planned, Worker& worker, CheckProgress& progress) {
  progress.begin_case(planned.about.id);
  const DeviceLocks locks = wait_for_devices({&planned});
  return worker.ask(TryCase{on_its_device(planned)}, trial_step_limit);
}

/// `before` is of a quarter of the size. What has grown 2.5 times since is at least four fifths
/// work, where a long time alone could be the delay of a distant device, or a compiler's.
bool is_long_enough(const CaseCost& cost, const std::optional<CaseCost>& before) {
  if (cost.operation >= 250ms) return true;
  if (!before) return false;
  return (cost.operation >= 2ms && cost.operation >= 2.5 * before->operation) ||
         (cost.setup >= 2s && cost.setup >= 2.5 * before->setup);
}

}  // namespace

const Value& first_device(const BackendOffer& backend, Discovery& discovery) {
  const DeviceList& list = discovery.devices_of(backend);
  if (list.absence)
    throw_for(list.absence->status == Status::skipped ? ASSAY_UNAVAILABLE : ASSAY_FAILED,
              list.absence->message);
  return list.devices.front();
}

FieldTexts TrialCases::sized(uint64_t elements) const {
  FieldTexts given = stand_ins_for(workload.params);
  if (workload.has_shape) {
    const Value shape = discovery.shape_of(workload, elements);
    for (const auto& [name, value] : shape.map()) given = with(given, name, spell(value));
    return given;
  }
  for (const FieldSpec& field : workload.params) {
    if (!is_size(field)) continue;
    for (const uint64_t size : {elements, std::bit_ceil(elements)}) {
      try {
        const Value now = plan(given).about.params[field.name];
        if (!now.is_number() || now.real() <= static_cast<double>(size)) break;
        const FieldTexts cut = with(given, field.name, std::to_string(size));
        plan(cut);
        given = cut;
        break;
      } catch (const Invalid& refusal) {
        log(LogLevel::debug, field.name + " is not cut: " + refusal.what());
      }
    }
  }
  return given;
}

PlannedCase TrialCases::plan(const FieldTexts& given) const {
  const Value& facts = first_device(backend, discovery);
  const Bound bound = bind_fields(workload.params, given, facts, discovery.registry().fact_names());
  if (!bound.unknown_fact.empty())
    throw Unavailable("the device does not state its " + bound.unknown_fact);
  for (const FieldSpec& field : workload.params) {
    if (field.type == ASSAY_FIELD_PEER && bound.values.has(field.name))
      throw Invalid("it needs a peer");
  }
  discovery.inventory(true).check_problem(workload, bound.values);
  PlannedCase planned;
  planned.about.params = bound.values;
  planned.about.backend = backend.name;
  planned.about.device = 0;
  planned.about.problem = workload.name + bracketed(bound.shown);
  planned.about.solution = solution.name;
  planned.about.id = planned.about.id_with("");
  planned.settings = &brief_settings();
  planned.backend = &backend;
  planned.workload = &workload;
  planned.solution = &solution;
  planned.facts = &facts;
  std::vector<Target> devices;
  for (const Value& each : discovery.devices_of(backend).devices)
    devices.push_back({backend.name, &backend, devices.size(), &each});
  place_ranks(planned, devices, {});
  if (planned.verdict) throw Unsupported(planned.verdict->message);
  return planned;
}

PlannedCase TrialCases::alone(uint64_t elements) const {
  const FieldSpec* ranks = workload.ranks_param();
  return plan(ranks != nullptr ? with(sized(elements), ranks->name, "1") : sized(elements));
}

PlannedCase TrialCases::working(uint64_t elements, CheckProgress& progress) const {
  PlannedCase planned = alone(elements);
  Worker worker({}, runtime_of(planned));
  cost_of(planned, worker, progress);
  return planned;
}

PlannedCase TrialCases::long_enough_to_time(CheckProgress& progress) const {
  constexpr uint64_t most_elements = 1 << 22;
  std::optional<Worker> worker;
  std::optional<PlannedCase> largest;
  std::optional<CaseCost> before;
  for (uint64_t elements = 64; elements <= most_elements; elements *= 4) {
    try {
      PlannedCase planned = plan(sized(elements));
      if (largest && largest->about.params == planned.about.params) continue;
      if (!worker) worker.emplace(Words{}, runtime_of(planned));
      const CaseCost cost = cost_of(planned, *worker, progress);
      largest = std::move(planned);
      if (is_long_enough(cost, std::exchange(before, cost))) break;
    } catch (const Error& error) {
      // A solution may decline small problems, and a device may have no room for large ones.
      if (error.status() != ASSAY_UNSUPPORTED && error.status() != ASSAY_INVALID) throw;
      if (!largest && elements == most_elements) throw;
    }
  }
  return largest.value();
}

}  // namespace assay::host
