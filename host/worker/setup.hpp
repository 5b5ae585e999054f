// A case made ready on an open device: its problem, its tensors, its operation and its verifier.
#pragma once

#include <assay/solution.h>
#include <assay/workload.h>

#include "host/results/round.hpp"
#include "host/verify/verifier.hpp"
#include "host/worker/assignment.hpp"
#include "host/worker/measurement.hpp"
#include "host/worker/memory.hpp"

namespace assay::host {

/// All that a worker has for a case.
struct Order {
  const OpenDevice& device;
  const assay_workload& workload;
  const assay_solution& solution;
  Assignment assignment;
  SharedStatus& shared_status;
};

/// Returns the knobs that the solution offers, and tells the round of its library.
Value ask_solution(const Order& order, const PosedProblem& problem, Round& round);

/// Creates the solution on tensors that hold nothing, and enqueues it: for an offline backend.
void enqueue_without_data(const Order& order, Round& round);

class Setup {
 public:
  /// Runs the operation, and checks it if the order says so. Tells the round what it learns as it
  /// goes, and throws as the plugins do.
  Setup(const Order& order, Round& round);
  Setup(const Setup&) = delete;
  Setup& operator=(const Setup&) = delete;

  const PosedProblem& problem() const { return problem_; }
  std::vector<Tensor> tensors() const;
  Verifier& verifier() { return verifier_; }
  Measurand measurand();
  /// One operation, to its end.
  void run_once();
  /// Checks the answer and the time that `measure` left. It may measure the round again.
  void check_timing(const Order& order, Round& round);
  /// Those of the solution, and the memory that was used.
  Value metrics() const;

 private:
  GuardedTensors allocate(const Assignment& assignment);

  const OpenDevice& device_;
  SharedStatus& shared_status_;
  PosedProblem problem_;
  std::optional<MemoryWatch> memory_;
  uint64_t tensor_bytes_ = 0;
  Duration untimed_run_{};
  GuardedTensors tensors_;
  ReadyOperation operation_;
  Verifier verifier_;
};

/// Runs `body`, and puts whatever goes wrong, and what the plugins have said, into the round.
void attempt(Round& round, const SharedStatus& shared_status, const std::function<void()>& body);

}  // namespace assay::host
