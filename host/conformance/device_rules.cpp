#include "host/conformance/device_rules.hpp"

#include "host/conformance/parameter_variations.hpp"
#include "host/conformance/static_rules.hpp"
#include "host/run/device_locks.hpp"

namespace assay::host {
namespace {

constexpr uint64_t few_elements = 1024;
constexpr uint64_t odd_elements = 1009;
constexpr uint64_t some_elements = 1 << 16;  // Enough for a whole tile of any usual size.

// `honesty` takes hundreds of operations, so a slow solution's parameters vary on a small problem.
constexpr double slow_operation_ns = 20e6;
constexpr uint64_t fewest_elements = 64;

/// For a rule that lacks a partner.
[[noreturn]] void refuse_without(const std::string& partner) {
  throw Unavailable(partner + "; if another plugin has one, give its folder as --plugin-path");
}

}  // namespace

std::optional<PlannedCase> DeviceRules::find_example(const Filter& fits, const Trial& trial) {
  const Registry& registry = discovery_.registry();
  for (const BackendOffer& backend : registry.backends) {
    for (const SolutionOffer& solution : registry.solutions) {
      const WorkloadOffer* workload = find_named(registry.workloads, solution.workload);
      if (workload == nullptr || !solution.runs_on(backend)) continue;
      const TrialCases cases{discovery_, backend, *workload, solution};
      if (!fits(cases) || solution.needs_launcher ||
          contains(discovery_.catalogue().on_request, solution.name))
        continue;
      try {
        return trial(cases);
      } catch (const Error& error) {
        log(LogLevel::verbose, solution.name + " does not serve as an example: " + error.what());
      }
    }
  }
  return std::nullopt;
}

void DeviceRules::check_with(CaseCheck check, const PlannedCase& planned) {
  progress_.begin_case(planned.about.id);
  const DeviceLocks locks = wait_for_devices({&planned});
  Worker({}, runtime_of(planned)).ask(CheckCase{check, on_its_device(planned)}, trial_step_limit);
}

double DeviceRules::require_right(const PlannedCase& planned) {
  progress_.begin_case(planned.about.id);
  const DeviceLocks locks = wait_for_devices({&planned});
  const Round round = pool_.measure(planned);
  if (round.status == Status::skipped) throw Unsupported(round.message);
  if (round.status != Status::ok)
    throw Wrong(planned.about.id + ": " + name_of(round.status) + ": " + round.message);
  return round.samples_ns.at(0);
}

/// Timing fills a span with operations, and with no working sync it would queue thousands.
void DeviceRules::require_sync(const BackendOffer& backend) const {
  if (contains(without_sync_, backend.name))
    throw Unavailable("nothing can be timed until the backend passes `sync`");
}

void DeviceRules::check(const BackendOffer& backend) {
  const std::string subject = "backend " + backend.name;
  const RuleOutcome listed = results_.check(Rule::facts, subject, [&] {
    first_device(backend, discovery_);
    for (const Value& facts : discovery_.devices_of(backend).devices)
      require_declared_facts(backend, facts);
  });
  if (listed == RuleOutcome::failed) return;

  const auto check_device = [&](DeviceCheck check) {
    Worker().ask(CheckDevice{check, {backend.table, 0, first_device(backend, discovery_)}},
                 trial_step_limit);
  };
  results_.check(Rule::copies, subject, [&] { check_device(DeviceCheck::copies); });
  results_.check(Rule::refusals, subject, [&] { check_device(DeviceCheck::refusals); });

  // Streaming is the cheapest work that keeps any device busy.
  const auto preference = [&](const WorkloadOffer& workload) {
    if (contains(discovery_.catalogue().busy_work, workload.name)) return 0;
    return workload.has_shape ? 1 : 2;
  };
  std::optional<PlannedCase> example;
  const auto check_example = [&](CaseCheck check) {
    first_device(backend, discovery_);
    if (!example) refuse_without("no solution works on it, so there is no work to time");
    require_sync(backend);
    check_with(check, *example);
  };
  const RuleOutcome synced = results_.check(Rule::sync, subject, [&] {
    for (int rank = 0; rank <= 2 && !example; ++rank) {
      example = find_example(
          [&](const TrialCases& it) {
            return &it.backend == &backend && preference(it.workload) == rank;
          },
          [&](const TrialCases& it) { return it.long_enough_to_time(progress_); });
    }
    check_example(CaseCheck::sync);
  });
  if (synced == RuleOutcome::failed) without_sync_.push_back(backend.name);
  results_.check(Rule::timers, subject, [&] { check_example(CaseCheck::timers); });
}

void DeviceRules::check(const WorkloadOffer& workload) {
  const std::string subject = "workload " + workload.name;
  const Registry& registry = discovery_.registry();
  const BackendOffer* usual = find_named(registry.backends, discovery_.catalogue().default_backend);
  const auto unsolved_case = [&] {
    if (usual == nullptr || registry.solutions.empty())
      throw Unavailable("the default backend and its solutions are not installed");
    const TrialCases cases{discovery_, *usual, workload, registry.solutions.front()};
    return cases.alone(few_elements);
  };
  if (results_.check(Rule::inputs, subject, [&] {
        check_with(CaseCheck::inputs, unsolved_case());
      }) == RuleOutcome::failed)
    return;
  results_.check(Rule::check, subject, [&] {
    for (const uint64_t elements : {odd_elements, few_elements}) {
      const auto example =
          find_example([&](const TrialCases& it) { return &it.workload == &workload; },
                       [&](const TrialCases& it) { return it.working(elements, progress_); });
      if (example) return check_with(CaseCheck::rejection, *example);
    }
    check_with(CaseCheck::rejection_unsolved, unsolved_case());
  });
}

void DeviceRules::check(const SensorsOffer& sensors) {
  const std::string subject = "sensors " + sensors.name;
  const auto ask = [](const auto& request) { Worker().ask(request, std::chrono::seconds(10)); };
  results_.check(Rule::refusals, subject, [&] {
    ask(CheckTable{TableCheck::sensors, sensors.table});
  });
  results_.check(Rule::readings, subject, [&] {
    for (const BackendOffer& backend : discovery_.registry().backends) {
      for (const Value& facts : discovery_.devices_of(backend).devices) {
        try {
          return ask(CheckReadings{sensors.table, facts});
        } catch (const Error& error) {
          if (status_for(error) != Status::skipped) throw;
          log(LogLevel::verbose, subject + " on " + backend.name + ": " + error.what());
        }
      }
    }
    refuse_without("no backend has a device that it watches");
  });
}

RuleOutcome DeviceRules::check_placed(const TrialCases& cases, const std::string& subject) {
  double time_ns = 0;
  const Variations variations{
      cases.workload.params,
      [&](const FieldTexts& given) { return cases.plan(given).about.params; },
      [&](const FieldTexts& given) { time_ns = require_right(cases.plan(given)); }};
  const bool has_shape = cases.workload.has_shape;

  FieldTexts served;
  const RuleOutcome usual = results_.check(Rule::answers, subject, [&] {
    first_device(cases.backend, discovery_);
    require_sync(cases.backend);
    served = variations.first_served(
        {cases.sized(few_elements), cases.sized(has_shape ? some_elements : UINT64_MAX / 2)});
  });
  if (usual != RuleOutcome::passed) return usual;
  results_.check(Rule::honesty, subject, [&] {
    if (time_ns > slow_operation_ns)
      served = variations.reshaped(served, cases.sized(fewest_elements));
    variations.try_around(served, has_shape ? std::vector{cases.sized(1), cases.sized(odd_elements)}
                                            : std::vector<FieldTexts>{});
  });
  return usual;
}

void DeviceRules::check(const SolutionOffer& solution) {
  const std::string subject = "solution " + solution.name + " of " + solution.workload;
  const WorkloadOffer* workload = find_named(discovery_.registry().workloads, solution.workload);
  if (contains(discovery_.catalogue().on_request, solution.name)) {
    results_.check(Rule::answers, subject,
                   [] { throw Unsupported("it runs only where a suite names it"); });
    return;
  }
  Words placements;
  bool has_run = false;
  for (const BackendOffer& backend : discovery_.registry().backends) {
    if (workload == nullptr || !solution.runs_on(backend)) continue;
    const std::string& placed = placements.emplace_back(subject + " on " + backend.name);
    has_run |=
        check_placed({discovery_, backend, *workload, solution}, placed) != RuleOutcome::skipped;
  }
  if (placements.empty()) {
    results_.check(Rule::answers, placements.emplace_back(subject), [&] {
      refuse_without(workload == nullptr
                         ? "no plugin has the workload " + in_quotes(solution.workload)
                         : "no installed backend is one that it runs on");
    });
  }
  if (has_run) return;
  for (const std::string& placed : placements) results_.note_untested(placed);
}

}  // namespace assay::host
