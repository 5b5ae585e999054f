#include "host/conformance/device_rules.hpp"

#include <algorithm>

#include "host/conformance/parameter_variations.hpp"
#include "host/conformance/static_rules.hpp"
#include "host/plan/grid.hpp"
#include "host/run/device_locks.hpp"
#include "host/run/worker_pool.hpp"
#include "host/suite/quantity.hpp"
#include "host/system/record.hpp"
#include "host/worker/protocol.hpp"

namespace assay::host {
namespace {

constexpr uint64_t few_elements = 1024;
constexpr uint64_t odd_elements = 1009;
constexpr uint64_t some_elements = 1 << 16;  // Enough for a whole tile of any usual size.
constexpr uint64_t many_elements = 1 << 22;

const Settings& brief_settings() {
  static const Settings settings = [] {
    Settings brief;
    brief.timeout = std::chrono::minutes(2);
    brief.method.warmup = {.automatic = false, .iterations = 0, .min_time = {}};
    brief.method.stop = {.strategy = Strategy::fixed, .iterations = 1};
    brief.method.cache = Cache::warm;
    brief.method.timer = wall_timer;
    brief.method.batch = 1;
    return brief;
  }();
  return settings;
}

/// Throws Unavailable, or what went wrong as the devices were listed.
const Value& first_device(const BackendOffer& backend, Discovery& discovery) {
  const DeviceList& list = discovery.devices_of(backend);
  if (list.absence)
    throw_for(list.absence->status == Status::skipped ? ASSAY_UNAVAILABLE : ASSAY_FAILED,
              list.absence->message);
  return list.devices.front();
}

FieldTexts spellings_for(const WorkloadOffer& workload, uint64_t elements, Discovery& discovery) {
  FieldTexts given = stand_ins_for(workload.params);
  const Value shape = workload.has_shape ? discovery.shape_of(workload, elements) : Value();
  for (const auto& [name, value] : shape.map()) given.emplace(given.begin(), name, spell(value));
  return given;
}

/// Throws Invalid for parameters that do not fit together, or that need another device.
PlannedCase case_for(const BackendOffer& backend, const WorkloadOffer& workload,
                     const SolutionOffer& solution, const FieldTexts& given, Discovery& discovery) {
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
  planned.about.id = workload.name + bracketed(bound.shown) + "/" + planned.about.device_id() +
                     "/" + solution.name;
  planned.settings = &brief_settings();
  planned.backend = &backend;
  planned.workload = &workload;
  planned.solution = &solution;
  planned.facts = &facts;
  return planned;
}

/// Throws Unsupported if it is skipped, and Wrong for a fault.
void require_right(const PlannedCase& planned, WorkerPool& pool) {
  const DeviceLocks locks = wait_for_devices({&planned});
  const Round round = pool.measure(planned);
  if (round.status == Status::skipped) throw Unsupported(round.message);
  if (round.status != Status::ok)
    throw Wrong(planned.about.id + ": " + name_of(round.status) + ": " + round.message);
}

void check_with(CaseCheck check, const PlannedCase& planned) {
  const DeviceLocks locks = wait_for_devices({&planned});
  Worker({}, runtime_of(planned))
      .ask(CheckCase{check, on_its_device(planned)}, planned.settings->timeout);
}

/// The first case that works among those that `fits` lets through. The plugin's own solutions come
/// first.
template <class Filter>
std::optional<PlannedCase> working_case(Discovery& discovery, uint64_t elements,
                                        const Filter& fits) {
  const Registry& registry = discovery.registry();
  WorkerPool pool({});
  for (const BackendOffer& backend : registry.backends) {
    for (const SolutionOffer& solution : registry.solutions) {
      const WorkloadOffer* workload = find_named(registry.workloads, solution.workload);
      if (workload == nullptr || !solution.runs_on(backend) || !fits(backend, *workload)) continue;
      if (contains(discovery.catalogue().on_request, solution.name)) continue;
      try {
        PlannedCase planned = case_for(backend, *workload, solution,
                                       spellings_for(*workload, elements, discovery), discovery);
        require_right(planned, pool);
        return planned;
      } catch (const Error& error) {
        log(LogLevel::verbose, solution.name + " does not serve as an example: " + error.what());
      }
    }
  }
  return std::nullopt;
}

}  // namespace

void check_backend(const BackendOffer& backend, Discovery& discovery, RuleResults& results) {
  const std::string subject = "backend " + backend.name;
  const RuleOutcome listed = results.check(Rule::facts, subject, [&] {
    first_device(backend, discovery);
    for (const Value& facts : discovery.devices_of(backend).devices)
      require_declared_facts(backend, facts);
  });
  if (listed == RuleOutcome::failed) return;

  const auto check_device = [&](DeviceCheck check) {
    Worker().ask(CheckDevice{check, {backend.table, 0, first_device(backend, discovery)}},
                 brief_settings().timeout);
  };
  results.check(Rule::copies, subject, [&] { check_device(DeviceCheck::copies); });
  results.check(Rule::refusals, subject, [&] { check_device(DeviceCheck::refusals); });

  // Streaming is the cheapest work that keeps any device busy.
  const Words& liked = discovery.catalogue().busy_work;
  auto example = working_case(discovery, many_elements,
                              [&](const BackendOffer& on, const WorkloadOffer& workload) {
                                return &on == &backend && contains(liked, workload.name);
                              });
  if (!example)
    example = working_case(discovery, many_elements,
                           [&](const BackendOffer& on, const WorkloadOffer& workload) {
                             return &on == &backend && workload.has_shape;
                           });
  if (!example)
    example =
        working_case(discovery, many_elements,
                     [&](const BackendOffer& on, const WorkloadOffer&) { return &on == &backend; });
  for (const auto& rule :
       {std::pair{Rule::sync, CaseCheck::sync}, {Rule::timers, CaseCheck::timers}}) {
    results.check(rule.first, subject, [&] {
      first_device(backend, discovery);
      if (!example) throw Unavailable("no solution works on it, so there is no work to time");
      check_with(rule.second, *example);
    });
  }
}

void check_workload(const WorkloadOffer& workload, Discovery& discovery, RuleResults& results) {
  const std::string subject = "workload " + workload.name;
  const Registry& registry = discovery.registry();
  const BackendOffer* usual = find_named(registry.backends, discovery.catalogue().default_backend);
  const auto unsolved_case = [&] {
    if (usual == nullptr || registry.solutions.empty())
      throw Unavailable("the default backend and its solutions are not installed");
    return case_for(*usual, workload, registry.solutions.front(),
                    spellings_for(workload, few_elements, discovery), discovery);
  };
  if (results.check(Rule::inputs, subject,
                    [&] { check_with(CaseCheck::inputs, unsolved_case()); }) == RuleOutcome::failed)
    return;
  results.check(Rule::check, subject, [&] {
    const auto is_its = [&](const BackendOffer&, const WorkloadOffer& each) {
      return &each == &workload;
    };
    auto example = working_case(discovery, odd_elements, is_its);
    if (!example) example = working_case(discovery, few_elements, is_its);
    check_with(example ? CaseCheck::rejection : CaseCheck::rejection_unsolved,
               example ? *example : unsolved_case());
  });
}

void check_solution(const SolutionOffer& solution, Discovery& discovery, RuleResults& results) {
  const std::string subject = "solution " + solution.name + " of " + solution.workload;
  const WorkloadOffer* workload = find_named(discovery.registry().workloads, solution.workload);
  if (contains(discovery.catalogue().on_request, solution.name)) {
    results.check(Rule::answers, subject,
                  [] { throw Unsupported("it runs only where a suite names it"); });
    return;
  }
  Words placements;
  bool has_run = false;
  for (const BackendOffer& backend : discovery.registry().backends) {
    if (workload == nullptr || !solution.runs_on(backend)) continue;
    WorkerPool pool({});
    const auto run = [&](const FieldTexts& given) {
      require_right(case_for(backend, *workload, solution, given, discovery), pool);
    };
    const auto bind = [&](const FieldTexts& given) {
      return case_for(backend, *workload, solution, given, discovery).about.params;
    };
    const Variations variations{workload->params, bind, run};
    const auto sized = [&](std::initializer_list<uint64_t> sizes) {
      std::vector<FieldTexts> problems;
      for (const uint64_t elements : sizes)
        problems.push_back(spellings_for(*workload, elements, discovery));
      return problems;
    };

    const std::string placed = placements.emplace_back(subject + " on " + backend.name);
    FieldTexts served;
    const RuleOutcome usual = results.check(Rule::answers, placed, [&] {
      first_device(backend, discovery);
      served = variations.first_served(workload->has_shape ? sized({few_elements, some_elements})
                                                           : sized({few_elements}));
    });
    has_run = has_run || usual != RuleOutcome::skipped;
    if (usual != RuleOutcome::passed) continue;
    results.check(Rule::honesty, placed, [&] {
      variations.try_around(served, workload->has_shape ? sized({1, odd_elements}) : sized({}));
    });
  }
  if (placements.empty()) {
    results.check(Rule::answers, placements.emplace_back(subject), [&] {
      throw Unavailable(workload == nullptr
                            ? "no plugin has the workload " + in_quotes(solution.workload)
                            : "no installed backend is one that it runs on");
    });
  }
  if (has_run) return;
  for (const std::string& placed : placements) results.note_untested(placed);
}

}  // namespace assay::host
