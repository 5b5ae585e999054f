#pragma once

#include <memory>
#include <vector>

#include <assay/solution.h>
#include <assay/tensor.hpp>

#include "host/abi/device.hpp"

namespace assay::host {

/// What a job has besides its device and its tensors.
struct JobTerms {
  Value params;
  uint64_t max_workspace_bytes = UINT64_MAX;
  uint64_t flags = 0;
};

/// Asks a solution whether it serves a problem, and returns the knobs that it offers. Throws
/// Unsupported if it does not.
Value knobs_offered(const assay_solution& solution, const OpenDevice& device, const JobTerms& terms,
                    const std::vector<Tensor>& tensors);

/// Calls the solution's `compile`, which it must have.
void compile_only(const assay_solution& solution, const OpenDevice& device, const Value& params,
                  const std::vector<Tensor>& tensors, const Value& knobs);

class Job;

/// A solution made ready on allocated tensors, with its workspace.
class ReadyOperation {
 public:
  ReadyOperation(const assay_solution& solution, const OpenDevice& device, const JobTerms& terms,
                 std::vector<Tensor> tensors, const Value& knobs);
  ~ReadyOperation();

  void enqueue() { reply_.check(table_.enqueue(table_.state, reply_.sink())); }
  bool repacks() const { return table_.repack != nullptr; }
  void repack() const;
  /// Has it put the results of the latest `enqueue` into the outputs. Call it before reading them.
  void collect() const;

  uint64_t flags() const { return table_.flags; }
  const Value& details() const { return details_; }
  uint64_t workspace_bytes() const;
  Value metrics() const;

 private:
  std::unique_ptr<Job> job_;
  assay_operation table_{};
  Value details_;
  Reply reply_;
};

}  // namespace assay::host
