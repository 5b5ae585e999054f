#include "host/abi/operation.hpp"

#include "host/abi/sized.hpp"

namespace assay::host {

/// Keeps all that an assay_job points to.
class Job {
 public:
  Job(const OpenDevice& device, const JobTerms& terms, std::vector<Tensor> tensors)
      : device_(device), params_(terms.params), tensors_(std::move(tensors)) {
    for (const Tensor& tensor : tensors_) list_.push_back(&tensor);
    list_.push_back(nullptr);
    table_ = {.size = sizeof table_,
              .context = this,
              .params = params_view_.get(),
              .tensors = list_.data(),
              .backend = &device.backend(),
              .device = device.handle(),
              .facts = facts_view_.get(),
              .workspace = workspace,
              .max_workspace_bytes = terms.max_workspace_bytes,
              .flags = terms.flags};
  }

  const assay_job* get() const { return &table_; }
  uint64_t workspace_bytes() const { return workspace_bytes_; }

 private:
  static assay_status workspace(void* context, uint64_t bytes, assay_buffer** buffer,
                                const assay_sink* sink) {
    return guarded(sink, [&] {
      Job& job = *static_cast<Job*>(context);
      const uint64_t most = job.table_.max_workspace_bytes;
      if (bytes > most - job.workspace_bytes_) {
        throw Unsupported("it needs a workspace of " +
                          std::to_string(job.workspace_bytes_ + bytes) +
                          " bytes, and max_workspace is " + std::to_string(most));
      }
      *buffer = job.workspaces_.emplace_back(job.device_.allocate(bytes > 0 ? bytes : 1)).get();
      job.workspace_bytes_ += bytes;
    });
  }

  const OpenDevice& device_;
  Value params_;
  ValueView params_view_{params_};
  ValueView facts_view_{device_.facts()};
  std::vector<Tensor> tensors_;
  std::vector<const Tensor*> list_;
  std::vector<OpenDevice::Buffer> workspaces_;
  uint64_t workspace_bytes_ = 0;
  assay_job table_{};
};

Value knobs_offered(const assay_solution& solution, const OpenDevice& device, const JobTerms& terms,
                    const std::vector<Tensor>& tensors) {
  if (solution.accept == nullptr) return {};
  return call(solution.accept, solution.data, Job(device, terms, tensors).get());
}

void compile_only(const assay_solution& solution, const OpenDevice& device, const Value& params,
                  const std::vector<Tensor>& tensors, const Value& knobs) {
  const Job job(device, {params, 0, ASSAY_JOB_EXHAUSTIVE}, tensors);
  call(solution.compile, solution.data, job.get(), ValueView(knobs).get());
}

ReadyOperation::ReadyOperation(const assay_solution& solution, const OpenDevice& device,
                               const JobTerms& terms, std::vector<Tensor> tensors,
                               const Value& knobs)
    : job_(std::make_unique<Job>(device, terms, std::move(tensors))) {
  const assay_operation* operation = nullptr;
  details_ = call(solution.create, solution.data, job_->get(), ValueView(knobs).get(), &operation);
  if (operation != nullptr)
    table_ = sized<assay_operation>(operation, offsetof(assay_operation, enqueue) + 8,
                                    "the solution's assay_operation");
  if (table_.enqueue == nullptr) throw Failed("the solution gave no operation to enqueue");
}

ReadyOperation::~ReadyOperation() {
  if (table_.destroy != nullptr) table_.destroy(table_.state);
}

void ReadyOperation::repack() const {
  if (repacks()) call(table_.repack, table_.state);
}

void ReadyOperation::collect() const {
  if (table_.collect != nullptr) call(table_.collect, table_.state);
}

uint64_t ReadyOperation::workspace_bytes() const { return job_->workspace_bytes(); }

Value ReadyOperation::metrics() const {
  return table_.metrics != nullptr ? call(table_.metrics, table_.state) : Value();
}

}  // namespace assay::host
