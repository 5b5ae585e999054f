#include "solution.hpp"

#include <list>
#include <memory>
#include <optional>

#include <dlfcn.h>

#include <assay/host.hpp>

#include "common/code_report.hpp"
#include "common/files.hpp"
#include "common/hash.hpp"
#include "native_code/module.hpp"
#include "native_code/thread_placement.hpp"
#include "occupancy/occupancy.hpp"
#include "python_bridge/interpreter.hpp"
#include "python_bridge/user_python.hpp"
#include "workload.hpp"

namespace assay::python {
namespace {

bool has_memory(const Job& job) {
  const assay_backend& backend = job.backend();
  return backend.ability != nullptr && backend.ability(backend.data, ASSAY_NATIVE) != nullptr;
}

/// A suite's `true` and `false` come as text.
Value with_booleans(const Value& knobs) {
  Value typed = Value::Map{};
  for (const auto& [name, value] : knobs.map()) {
    const std::string text = value.is_text() ? lower(value.text()) : "";
    typed.set(name, text == "true" || text == "false" ? Value(text == "true") : value);
  }
  return typed;
}

Value describe_job(const Job& job, const Value& knobs) {
  const void* index = has_memory(job) ? job.native_handle("index") : nullptr;
  const uint32_t device = index != nullptr ? *static_cast<const uint32_t*>(index) : 0;
  Value::List tensors;
  for (const Tensor& tensor : job.tensors()) {
    if (tensor.place == ASSAY_PLACE_PEER)
      throw Unsupported("a Python function takes no tensor in another device's memory");
    const bool is_on_device = tensor.place == ASSAY_PLACE_DEVICE;
    const void* address = has_memory(job) ? job.address(tensor.name) : nullptr;
    Value fields = describe_tensor(tensor, address, is_on_device ? job.backend().name : "cpu");
    fields.set("device", is_on_device ? device : 0U);
    tensors.push_back(std::move(fields));
  }
  return Value::Map{{"backend", job.backend().name},
                    {"params", job.params().otherwise(Value::Map{})},
                    {"knobs", knobs},
                    {"facts", job.facts()},
                    {"tensors", tensors},
                    {"device", device},
                    {"stream", reinterpret_cast<uintptr_t>(stream_of(job))},
                    {"context", context_of_latest_problem()},
                    {"only_compiles", !has_memory(job)}};
}

void report_triton_kernels() {
  if (!wants_code_report()) return;
  const Value kernels = call_python(".triton_report:take_kernels").value;
  for (const Value& kernel : kernels.list()) {
    for (const Value& file : kernel["files"].list())
      keep_file(file["name"].text(), file["contents"].text().c_str(),
                read_file(file["path"].text()));
    gpu::KernelResources resources{.name = kernel["name"].text(),
                                   .target = kernel["target"].text(),
                                   .registers = kernel["registers"].count(),
                                   .stack_bytes = kernel["stack_bytes"].count(),
                                   .wave_size = kernel["wave_size"].count()};
    if (kernel.has("scalar_registers")) {
      resources.scalar_registers = kernel["scalar_registers"].count();
      resources.spilled_registers = kernel["spilled_registers"].count();
    }
    gpu::report_kernel(resources, kernel["threads"].count(), kernel["shared_bytes"].count());
    report_code("grid", Value::Map{{"blocks", kernel["blocks"]}, {"threads", kernel["threads"]}});
  }
}

struct OfferedSolution {
  SolutionSpec spec;
  std::string hashes{};  ///< Of its files as this worker first saw them, as it imports them once.
  assay_solution table{};
};

class PythonOperation {
 public:
  PythonOperation(const OfferedSolution& solution, const assay_job* job, const Value& knobs)
      : job_(job) {
    const SolutionSpec& spec = solution.spec;
    if (job_.backend().name == std::string_view("cpu")) threads_.emplace(job_);
    Returned made = call_python(
        ".solutions:create",
        Value::Map{{"function", spec.create},
                   {"options", spec.options ? spec.options(job_, knobs) : Value(Value::Map{})},
                   {"preload", spec.preload.otherwise(Value::List{})},
                   {"job", describe_job(job_, knobs)},
                   {"reports_code", wants_code_report()}});
    operation_ = std::move(made.kept);
    timed_call_ = call_python(".solutions:timed_call", {}, operation_).kept;
    if (threads_ && made.value["uses_openmp"].flag())
      threads_->place_team([](const char* name) { return dlsym(RTLD_DEFAULT, name); });

    details_ = made.value["details"];
    const std::string code = details_["code_hash"].otherwise("").text() + solution.hashes;
    if (!code.empty()) details_.set("code_hash", hash_text(code));
    if (made.value["synchronises"].flag()) table_.flags |= ASSAY_OPERATION_SYNCHRONISES;
    if (!made.value["repacks"].flag()) table_.repack = nullptr;
  }
  PythonOperation(const PythonOperation&) = delete;
  PythonOperation& operator=(const PythonOperation&) = delete;
  ~PythonOperation() {
    try {
      report_triton_kernels();
      result_ = {};
      timed_call_ = {};
      call_python(".solutions:close", {}, operation_);
    } catch (const std::exception& error) {
      warn(error.what());
    }
  }

  const assay_operation* table() const { return &table_; }
  const Value& details() const { return details_; }

 private:
  void enqueue() {
    if (threads_) threads_->return_caller();
    is_collected_ = true;
    result_.replace_by_calling(timed_call_);
    is_collected_ = false;
  }

  void collect() {
    if (std::exchange(is_collected_, true)) return;
    floating_point_.restore();  // A reference may be computed next.
    wait();
    call_python(".solutions:collect", {}, pair_of(operation_, result_));
    wait();
    report_triton_kernels();
  }

  void repack() {
    call_python(".solutions:repack", {}, operation_);
    wait();
  }

  void wait() const {
    if (job_.backend().sync != nullptr) call(job_.backend().sync, job_.device());
  }

  template <void (PythonOperation::*Method)()>
  static assay_status relay(void* state, const assay_sink* sink) {
    return guarded(sink, [&] { (static_cast<PythonOperation*>(state)->*Method)(); });
  }

  native::FloatingPointState floating_point_;
  Job job_;
  std::optional<native::ThreadPlacement> threads_;
  Object operation_;
  Object timed_call_;
  Object result_;
  bool is_collected_ = true;
  Value details_;
  // PyTorch's allocator knows nothing of a graph that another has captured.
  assay_operation table_{
      .size = sizeof table_,
      .state = this,
      .flags = ASSAY_OPERATION_NOT_REPLAYABLE,
      .enqueue = relay<&PythonOperation::enqueue>,
      .repack = relay<&PythonOperation::repack>,
      .metrics = nullptr,
      .destroy = [](void* state) { delete static_cast<PythonOperation*>(state); },
      .collect = relay<&PythonOperation::collect>};
};

assay_status accept_job(void* /*data*/, const assay_job* job, const assay_sink* sink) {
  return guarded(sink, [&] {
    if (!contains({"cpu", "cuda", "hip"}, job->backend->name))
      throw Unsupported("Python functions run on cpu, cuda and hip");
  });
}

assay_status create_operation(void* data, const assay_job* job, const assay_value* knobs,
                              const assay_operation** operation, const assay_sink* sink) {
  return guarded(sink, [&] {
    auto made = std::make_unique<PythonOperation>(*static_cast<const OfferedSolution*>(data), job,
                                                  with_booleans(copy_of(knobs)));
    give(sink, made->details());
    *operation = made.release()->table();
  });
}

}  // namespace

void* stream_of(const Job& job) { return has_memory(job) ? job.native_handle("queue") : nullptr; }

const assay_solution* offer_solution(SolutionSpec spec) {
  static std::list<OfferedSolution> offered;
  auto& [kept, hashes, table] = offered.emplace_back(OfferedSolution{std::move(spec)});
  for (const std::string& file : kept.files) hashes += hash_of_file(file);
  table.size = sizeof table;
  table.data = &offered.back();
  table.name = kept.name.c_str();
  table.help = kept.help.c_str();
  table.workload = kept.workload.c_str();
  table.backend = kept.backend.empty() ? nullptr : kept.backend.c_str();
  table.accept = accept_job;
  table.create = create_operation;
  require_runtime(table.data, kept.preload);
  return &table;
}

}  // namespace assay::python
