// Writing a solution in C++: derive one class from Operation. solution.h holds the contract.
#pragma once

#include <memory>

#include <assay/error.hpp>
#include <assay/job.hpp>
#include <assay/plugin.hpp>
#include <assay/schema.hpp>
#include <assay/solution.h>

namespace assay {

/// The derived class has a constructor `(const Job& job, const Value& knobs)`. The job outlives it.
struct Operation {
  uint64_t flags = 0;
  bool repacks = false;  ///< Whether the host is to call `repack`.
  Value details;         ///< A map, for the result.

  /// Hide this to throw Unsupported for what you cannot serve, or to return knobs.
  static Value accept(const Job& /*job*/) { return {}; }

  virtual ~Operation() = default;
  virtual void enqueue() = 0;
  virtual void repack() {}
  virtual Value metrics() { return {}; }
};

struct SolutionInfo {
  const char* name;
  const char* help;
  const char* workload;
  const char* backend = nullptr;
  const char* language = nullptr;
  std::string (*library)() = nullptr;  ///< Opens it; returns its name and version.
  std::vector<Field> metrics{};
};

namespace detail {

template <class Derived>
class CreatedOperation {
 public:
  CreatedOperation(const assay_job* job, const Value& knobs) : job_(job), operation_(job_, knobs) {}

  const assay_operation* get() const { return &table_; }
  const Value& details() const { return operation_.details; }

 private:
  static Derived& self(void* state) { return static_cast<CreatedOperation*>(state)->operation_; }

  static assay_status enqueue(void* state, const assay_sink* sink) {
    return guarded(sink, [&] { self(state).Derived::enqueue(); });  // Timed, so not virtual.
  }
  static assay_status repack(void* state, const assay_sink* sink) {
    return guarded(sink, [&] { self(state).repack(); });
  }
  static assay_status metrics(void* state, const assay_sink* sink) {
    return guarded(sink, [&] { give(sink, self(state).metrics()); });
  }
  static void destroy(void* state) { delete static_cast<CreatedOperation*>(state); }

  Job job_;
  Derived operation_;
  assay_operation table_{.size = sizeof table_,
                         .state = this,
                         .flags = operation_.flags,
                         .enqueue = enqueue,
                         .repack = operation_.repacks ? repack : nullptr,
                         .metrics = metrics,
                         .destroy = destroy};
};

struct OfferedSolution {
  SolutionInfo info;
  Schema metrics{info.metrics};
  assay_solution table{};

  static assay_status library(void* data, const assay_sink* sink) {
    return guarded(sink, [&] { give(sink, static_cast<OfferedSolution*>(data)->info.library()); });
  }
};

inline std::vector<std::unique_ptr<OfferedSolution>> offered_solutions;

}  // namespace detail

/// Offers `Derived` as a solution. One class may serve several workloads, backends or languages.
template <std::derived_from<Operation> Derived>
void add_solution(Plugin& plugin, const SolutionInfo& info) {
  const auto accept = [](void*, const assay_job* job, const assay_sink* sink) {
    return guarded(sink, [&] { give(sink, Derived::accept(Job(job))); });
  };
  const auto create = [](void*, const assay_job* job, const assay_value* knobs,
                         const assay_operation** operation, const assay_sink* sink) {
    return guarded(sink, [&] {
      auto created = std::make_unique<detail::CreatedOperation<Derived>>(job, copy_of(knobs));
      give(sink, created->details());
      *operation = created.release()->get();
    });
  };
  auto& offered = *detail::offered_solutions.emplace_back(new detail::OfferedSolution{info});
  offered.table = {.size = sizeof offered.table,
                   .data = &offered,
                   .name = info.name,
                   .help = info.help,
                   .workload = info.workload,
                   .backend = info.backend,
                   .language = info.language,
                   .metrics = offered.metrics.get(),
                   .library = info.library != nullptr ? detail::OfferedSolution::library : nullptr,
                   .accept = accept,
                   .create = create};
  plugin.add(ASSAY_SOLUTION, &offered.table);
}

}  // namespace assay
