#include "host/worker/setup.hpp"

#include <algorithm>

#include "host/measure/statistics.hpp"
#include "host/registry/offers.hpp"
#include "host/registry/services.hpp"
#include "host/suite/quantity.hpp"
#include "host/verify/dump.hpp"
#include "host/verify/lockstep.hpp"

namespace assay::host {
namespace {

Work work_of(const PosedProblem& problem) {
  const assay_problem& table = problem.table();
  Work work{table.flops, table.read_bytes, table.write_bytes, 0, dtype_name(table.arithmetic)};
  if (table.ceiling <= ASSAY_CEILING_APART) work.measures = static_cast<Ceiling>(table.ceiling);
  for (const Tensor& tensor : problem.tensors()) work.tensor_bytes += dense_bytes(tensor);
  return work;
}

std::vector<TensorLayout> describe(const std::vector<Tensor>& tensors) {
  constexpr std::array roles{"in", "out", "in_out", "scratch"};
  std::vector<TensorLayout> described;
  described.reserve(tensors.size());
  for (const Tensor& tensor : tensors) {
    described.push_back({tensor.name,
                         roles.at(tensor.role),
                         dtype_name(tensor.dtype),
                         {tensor.sizes, tensor.sizes + tensor.rank},
                         {tensor.strides, tensor.strides + tensor.rank}});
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
      constexpr size_t most_shown = 16;
      if (spellings.size() > most_shown) {
        spellings[most_shown - 1] =
            "and " + std::to_string(spellings.size() - most_shown + 1) + " more";
        spellings.resize(most_shown);
      }
      throw Unsupported("here the knob " + name + " takes " + join(spellings) + ", not " +
                        spell(value));
    }
    chosen.set(name, offered[name].list()[static_cast<size_t>(found - spellings.begin())]);
  }
  return chosen;
}

JobTerms terms_for(const Assignment& assignment) {
  const bool is_exhaustive = assignment.is_searched || !assignment.knobs.map().empty();
  return {assignment.params, assignment.max_workspace_bytes.value_or(UINT64_MAX),
          is_exhaustive ? ASSAY_JOB_EXHAUSTIVE : 0};
}

std::vector<Tensor> placed(const GuardedTensors& tensors) {
  std::vector<Tensor> each;
  for (const GuardedTensor& tensor : tensors) each.push_back(tensor.tensor());
  return each;
}

void require_all_ranks(const Order& order) {
  const FieldSpecs params = copy_schema(order.workload.params);
  const FieldSpec* ranks = ranks_param_in(params);
  if (ranks != nullptr && order.assignment.params[ranks->name].count() != lockstep().ranks)
    throw Unsupported("a collective needs all its ranks, which only a timed round starts");
}

PosedProblem pose(const Order& order, Round& round) {
  order.shared_status.begin_step("preparing");
  require_all_ranks(order);
  PosedProblem problem(order.workload, order.assignment.params);
  round.work = work_of(problem);
  round.tensors = describe(problem.tensors());
  const Value offered = ask_solution(order, problem, round);
  const Value& wanted = order.assignment.knobs;
  round.knobs = order.assignment.is_defined ? wanted : choose_knobs(offered, wanted);
  return problem;
}

/// The first operation of a process has no answer to keep, so a later round whose samples are near
/// it needs no more proof. A small problem hides in the cost of a first call, and a library may
/// start up in one.
bool needs_confirming(const Assignment& assignment, const PosedProblem& problem, Duration first_run,
                      const Round& round) {
  if (assignment.round == 0) return true;
  const double time_ns = median(round.samples_ns);
  if (assignment.is_defined) return is_small(problem) || to_ns(first_run) > 1.25 * time_ns;
  return to_ns(first_run) > 2 * time_ns + 1e6;
}

/// As long as the samples took. `precise` may stop long before its `max_time`, so there a suite's
/// own kernel, which nobody else has tested, gets all of that, and other solutions a tenth. One of
/// a search's many candidates gets neither: it has yet to reach the finals.
Duration time_for_repeats(const Assignment& assignment, const Round& round) {
  const StopRule& rule = assignment.method.stop;
  Duration time = round.timed ? round.timed->to - round.timed->from : Duration{};
  if (rule.strategy == Strategy::precise && !rule.hopeless_ns) {
    time = std::max(time, rule.max_time / (assignment.is_defined ? 1 : 10));
  }
  return std::min<Duration>(time, std::chrono::seconds(1)) / (assignment.round == 0 ? 1 : 4);
}

/// Enough for 256 operations of 30 ms, once for each of a suite's own kernels.
Duration time_for_slow_repeats(const Assignment& assignment) {
  const StopRule& rule = assignment.method.stop;
  const bool is_due = assignment.is_defined && assignment.round == 0 &&
                      rule.strategy == Strategy::precise && !rule.hopeless_ns;
  return is_due ? std::min<Duration>(24 * rule.max_time, std::chrono::seconds(8)) : Duration{};
}

/// Only a suite's own kernel is suspected so closely, and not yet as one of a search's candidates.
Duration time_for_pairs(const Assignment& assignment, const Round& round) {
  const bool is_due = assignment.is_defined && !assignment.method.stop.hopeless_ns;
  return is_due ? time_for_repeats(assignment, round) : Duration{};
}

}  // namespace

Value ask_solution(const Order& order, const PosedProblem& problem, Round& round) {
  const assay_solution& solution = order.solution;
  if (solution.library != nullptr)
    round.details.set("library", call(solution.library, solution.data));
  Value offered;
  try {
    offered = knobs_offered(solution, order.device, terms_for(order.assignment), problem.tensors());
  } catch (const Unsupported&) {
    round.declined = true;
    throw;
  }
  for (const auto& [name, values] : offered.map()) {
    if (values.list().empty()) throw Failed("it offers no value for the knob " + name);
  }
  return offered;
}

void enqueue_without_data(const Order& order, Round& round) {
  const PosedProblem problem = pose(order, round);
  std::vector<Tensor> tensors = problem.tensors();
  std::vector<OpenDevice::Buffer> buffers;
  for (Tensor& tensor : tensors)
    tensor.buffer = buffers.emplace_back(order.device.allocate(extent_bytes(tensor))).get();
  order.shared_status.begin_step("compiling and planning");
  ReadyOperation operation(order.solution, order.device, terms_for(order.assignment), tensors,
                           round.knobs);
  operation.repack();
  operation.enqueue();
}

Setup::Setup(const Order& order, Round& round)
    : device_(order.device),
      shared_status_(order.shared_status),
      problem_(pose(order, round)),
      tensors_(allocate(order.assignment)),
      operation_(order.solution, device_, terms_for(order.assignment), placed(tensors_),
                 round.knobs),
      verifier_({device_, problem_, tensors_, operation_, [this] { run_once(); },
                 [this](std::string_view name) { shared_status_.begin_step(name); }},
                {.seed = order.assignment.seed,
                 .check_seed = order.assignment.check_seed,
                 .round = order.assignment.round,
                 .enabled = order.assignment.verify,
                 .rms_tolerance = order.assignment.rms_tolerance}) {
  for (const auto& [name, value] : operation_.details().map()) round.details.set(name, value);
  round.details.set("workspace_bytes", operation_.workspace_bytes());
  if (operation_.repacks()) round.details.set("repacks_inputs", true);
  verifier_.before_timing();
}

GuardedTensors Setup::allocate(const Assignment& assignment) {
  if (assignment.track_memory) memory_.emplace(device_);
  tensor_bytes_ = require_room(device_, problem_.tensors(), assignment.skip_unavailable);
  GuardedTensors tensors;
  for (const Tensor& tensor : problem_.tensors())
    tensors.emplace_back(device_, tensor, tensors.size());
  wait_for_ranks();  // One that cannot go on must not leave the others inside `create`.
  shared_status_.begin_step("compiling and planning");
  return tensors;
}

void Setup::run_once() {
  shared_status_.begin_step("running the operation");
  wait_for_ranks();
  const auto start = Clock::now();
  operation_.enqueue();
  device_.sync();
  untimed_run_ = slowest({.cost = Clock::now() - start}).cost;
  operation_.collect();
}

std::vector<Tensor> Setup::tensors() const { return placed(tensors_); }

Measurand Setup::measurand() {
  std::function<void()> restore;
  if (verifier_.has_in_out()) restore = [this] { verifier_.restore(); };
  return {device_, operation_, restore, untimed_run_,
          [this](Duration cost) { verifier_.after_sample(cost); }};
}

void Setup::check_timing(const Order& order, Round& round) {
  const Assignment& assignment = order.assignment;
  const Measurand timed = measurand();
  const auto claim = [&] { return claim_of(timed, assignment.method, shared_status_, round); };
  const auto measure_again = [&] {
    measure(timed, assignment.method, shared_status_, round);
    return claim();
  };
  const bool is_in_doubt = needs_confirming(assignment, problem_, untimed_run_, round);
  verifier_.after_timing({.claim = is_in_doubt ? std::optional(claim()) : std::nullopt,
                          .measure_again = measure_again,
                          .for_repeats = time_for_repeats(assignment, round),
                          .for_slow_repeats = time_for_slow_repeats(assignment),
                          .for_pairs = time_for_pairs(assignment, round)});
}

Value Setup::metrics() const {
  Value metrics = operation_.metrics();
  if (!memory_) return metrics;
  if (const auto bytes = memory_->peak_host_bytes()) metrics.set("peak_host_bytes", *bytes);
  metrics.set("peak_device_bytes",
              memory_->peak_device_bytes(tensor_bytes_ + operation_.workspace_bytes()));
  return metrics;
}

void attempt(Round& round, const SharedStatus& shared_status, const std::function<void()>& body) {
  try {
    body();
  } catch (const Error& error) {
    round.status = status_for(error.status());
    round.message = error.what();
    if (const auto* wrong = dynamic_cast<const WrongAnswer*>(&error)) round.dump = wrong->dump;
  } catch (const std::bad_alloc&) {
    round.status = Status::failed;
    round.message = "out of host memory while " + shared_status.step();
  } catch (const std::exception& error) {
    round.status = Status::failed;
    round.message = "while " + shared_status.step() + ": " + error.what();
  }
  if (round.status == Status::wrong) round.validation = {CheckVerdict::failed};
  for (const std::string& warning : take_plugin_warnings()) add_once(round.warnings, warning);
  if (auto said = take_plugin_log(); !said.empty()) round.log = std::move(said);
}

}  // namespace assay::host
