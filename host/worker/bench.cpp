#include "host/worker/bench.hpp"

#include <algorithm>
#include <cmath>

#include "host/measure/statistics.hpp"
#include "host/registry/services.hpp"
#include "host/suite/quantity.hpp"
#include "host/system/record.hpp"
#include "host/verify/verifier.hpp"
#include "host/worker/measurement.hpp"
#include "host/worker/memory.hpp"

namespace assay::host {
namespace {

Work work_of(const PosedProblem& problem) {
  const assay_problem& table = problem.table();
  Work work{table.flops, table.read_bytes, table.write_bytes, 0, dtype_name(table.arithmetic)};
  if (table.ceiling <= ASSAY_CEILING_APART) work.measures = static_cast<Ceiling>(table.ceiling);
  for (const Tensor& tensor : problem.tensors()) work.tensor_bytes += element_bytes(tensor);
  return work;
}

Value describe(const std::vector<Tensor>& tensors) {
  constexpr std::array roles{"in", "out", "in_out"};
  Value::List described;
  for (const Tensor& tensor : tensors) {
    described.emplace_back(
        Value::Map{{"name", tensor.name},
                   {"role", roles.at(tensor.role)},
                   {"dtype", dtype_name(tensor.dtype)},
                   {"sizes", Value::list_of(std::span(tensor.sizes, tensor.rank))},
                   {"strides", Value::list_of(std::span(tensor.strides, tensor.rank))}});
  }
  return described;
}

/// The suite's choice for each knob that it sets, and the default for the others.
Value choose_knobs(const Value& offered, const Value& wanted) {
  Value chosen = Value::Map{};
  Words names;
  for (const auto& [name, values] : offered.map()) {
    chosen.set(name, values.list().at(0));
    names.push_back(name);
  }
  for (const auto& [name, value] : wanted.map()) {
    if (!offered.has(name)) throw Invalid(unknown_name("knob", name, names));
    Words spellings;
    for (const Value& each : offered[name].list()) spellings.push_back(lower(spell(each)));
    const auto found = std::find(spellings.begin(), spellings.end(), lower(spell(value)));
    if (found == spellings.end()) {
      throw Unsupported("here the knob " + name + " takes " + join(spellings) + ", not " +
                        spell(value));
    }
    chosen.set(name, offered[name].list()[static_cast<size_t>(found - spellings.begin())]);
  }
  return chosen;
}

JobTerms terms_for(const Assignment& assignment) {
  return {assignment.params, assignment.max_workspace_bytes.value_or(UINT64_MAX),
          assignment.knobs.map().empty() ? 0 : ASSAY_JOB_EXHAUSTIVE};
}

void add_numbers(Value& to, const Value& metrics) {
  for (const auto& [name, value] : metrics.map()) {
    if (value.is_number() && std::isfinite(value.real())) to.set(name, value);
  }
}

class Bench {
 public:
  Bench(const OpenDevice& device, const assay_solution& solution, const Assignment& assignment,
        Slate& slate, Round& round)
      : device_(device),
        solution_(solution),
        assignment_(assignment),
        slate_(slate),
        round_(round) {}

  void run(const assay_workload& workload) {
    slate_.begin_step("preparing");
    const PosedProblem problem(workload, assignment_.params);
    round_.work = work_of(problem);
    round_.tensors = describe(problem.tensors());
    ask_solution(problem);

    std::optional<MemoryWatch> memory;
    if (assignment_.track_memory) memory.emplace(device_);
    const uint64_t tensor_bytes = require_room(device_, problem.tensors());
    GuardedTensors tensors;
    std::vector<Tensor> placed;
    for (const Tensor& tensor : problem.tensors()) {
      placed.push_back(tensors.emplace_back(device_, tensor, placed.size()).tensor());
    }

    slate_.begin_step("compiling and planning");
    ReadyOperation operation(solution_, device_, terms_for(assignment_), placed, round_.knobs);
    note_details(operation);
    verify_and_measure(problem, tensors, operation);
    if (memory) {
      const uint64_t allocated = tensor_bytes + operation.workspace_bytes();
      add_numbers(round_.metrics,
                  Value::Map{{"peak_host_bytes", to_value(memory->peak_host_bytes())},
                             {"peak_device_bytes", memory->peak_device_bytes(allocated)}});
    }
    slate_.begin_step("cleaning up");
  }

 private:
  void ask_solution(const PosedProblem& problem) {
    if (solution_.library != nullptr) {
      round_.details.set("library", call(solution_.library, solution_.data));
    }
    Value offered;
    try {
      offered = knobs_offered(solution_, device_, terms_for(assignment_), problem.tensors());
    } catch (const Unsupported&) {
      round_.declined = true;
      throw;
    }
    round_.knobs =
        assignment_.is_defined ? assignment_.knobs : choose_knobs(offered, assignment_.knobs);
  }

  void note_details(const ReadyOperation& operation) {
    for (const auto& [name, value] : operation.details().map()) round_.details.set(name, value);
    round_.details.set("workspace_bytes", operation.workspace_bytes());
    if (operation.repacks()) round_.details.set("repacks_inputs", true);
  }

  void verify_and_measure(const PosedProblem& problem, const GuardedTensors& tensors,
                          ReadyOperation& operation) {
    Duration untimed_run{};
    const auto run_once = [&] {
      slate_.begin_step("running the operation");
      const auto start = Clock::now();
      operation.enqueue();
      device_.sync();
      untimed_run = Clock::now() - start;
    };
    const auto begin_step = [&](std::string_view name) { slate_.begin_step(name); };
    Verifier verifier({problem, tensors, operation, run_once, begin_step}, assignment_.seed,
                      assignment_.verify);
    verifier.before_timing();

    std::function<void()> restore;
    if (verifier.has_in_out()) restore = [&] { verifier.restore(); };
    measure({device_, operation, restore, untimed_run}, assignment_.method, slate_, round_);
    add_numbers(round_.metrics, operation.metrics());
    if (const assay_problem& table = problem.table(); table.metrics != nullptr) {
      add_numbers(round_.metrics, call(table.metrics, table.state, median(round_.samples_ns)));
    }

    try {
      verifier.after_timing();
    } catch (const Error& error) {
      if (status_for(error.status()) != Status::skipped) throw;
      throw Failed(error.what());  // It has run before, so this is no reason to skip it.
    }
    round_.validation = verifier.validation();
  }

  const OpenDevice& device_;
  const assay_solution& solution_;
  const Assignment& assignment_;
  Slate& slate_;
  Round& round_;
};

}  // namespace

Round run_round(const OpenDevice& device, const assay_workload& workload,
                const assay_solution& solution, const Assignment& assignment, Slate& slate) {
  Round round;
  try {
    Bench(device, solution, assignment, slate, round).run(workload);
  } catch (const Error& error) {
    round.status = status_for(error.status());
    round.message = error.what();
  } catch (const std::bad_alloc&) {
    round.status = Status::failed;
    round.message = "out of host memory while " + slate.step();
  } catch (const std::exception& error) {
    round.status = Status::failed;
    round.message = "while " + slate.step() + ": " + error.what();
  }
  if (round.status == Status::wrong) round.validation = Value::Map{{"verdict", "failed"}};
  for (std::string& warning : take_plugin_warnings()) round.warnings.push_back(std::move(warning));
  return round;
}

}  // namespace assay::host
