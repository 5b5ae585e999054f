#include "host/worker/run_round.hpp"

#include <cmath>

#include "host/measure/statistics.hpp"
#include "host/worker/reference_kernel.hpp"

namespace assay::host {
namespace {

void add_numbers(Value& to, const Value& metrics) {
  for (const auto& [name, value] : metrics.map()) {
    if (value.is_number() && std::isfinite(value.real())) to.set(name, value);
  }
}

void time_and_check(Setup& setup, const Order& order, Round& round) {
  const Assignment& assignment = order.assignment;
  measure(setup.measurand(), assignment.method, order.shared_status, round);
  add_numbers(round.metrics, setup.metrics());
  if (!assignment.rank) round.reference_ns = time_reference_kernel(order.device);

  try {
    setup.check_timing(order, round);
    if (assignment.counters) {
      setup.verifier().resume_timing();
      order.shared_status.begin_step("reading counters");
      add_numbers(round.metrics, count(setup.measurand(), assignment.method, *assignment.counters,
                                       round.warnings));
      setup.verifier().between_timings();
    }
  } catch (const Error& error) {
    if (status_for(error.status()) != Status::skipped) throw;
    throw Failed(error.what());  // It has run before, so this is no reason to skip it.
  }
  if (const assay_problem& table = setup.problem().table(); table.metrics != nullptr) {
    add_numbers(round.metrics, call(table.metrics, table.state, median(round.samples_ns)));
  }
  round.validation = setup.verifier().validation();
  order.shared_status.begin_step("cleaning up");
}

}  // namespace

Round run_round(const Order& order) {
  Round round;
  attempt(round, order.shared_status, [&] {
    Setup setup(order, round);
    time_and_check(setup, order, round);
  });
  return round;
}

PreparedRound::PreparedRound(Order order) : order_(std::move(order)) {
  attempt(round_, order_.shared_status, [&] { setup_.emplace(order_, round_); });
}

Round PreparedRound::run() {
  round_.log.clear();
  attempt(round_, order_.shared_status, [&] { time_and_check(setup_.value(), order_, round_); });
  setup_.reset();
  return std::move(round_);
}

Round list_knobs(const Order& order) {
  Order searched = order;
  searched.assignment.is_searched = true;
  Round round;
  attempt(round, order.shared_status, [&] {
    order.shared_status.begin_step("listing its knobs");
    round.knobs =
        ask_solution(searched, PosedProblem(order.workload, order.assignment.params), round);
  });
  return round;
}

Round compile_ahead(const Order& order) {
  Round round;
  attempt(round, order.shared_status, [&] {
    order.shared_status.begin_step("compiling");
    const Assignment& assignment = order.assignment;
    const PosedProblem problem(order.workload, assignment.params);
    compile_only(order.solution, order.device, assignment.params, problem.tensors(),
                 assignment.knobs);
  });
  return round;
}

Round launch_untimed(const Order& order) {
  Order unchecked = order;
  unchecked.assignment.verify = false;
  Round round;
  attempt(round, order.shared_status, [&] {
    Setup setup(unchecked, round);  // It runs the first.
    for (uint64_t done = 1; done < order.assignment.method.stop.iterations; ++done) {
      setup.verifier().restore();
      setup.run_once();
    }
  });
  return round;
}

}  // namespace assay::host
