// Writing a solution in C++: derive one class from Operation. solution.h holds the contract.
#pragma once

#include <memory>
#include <tuple>

#include <assay/error.hpp>
#include <assay/job.hpp>
#include <assay/plugin.hpp>
#include <assay/schema.hpp>
#include <assay/solution.h>

namespace assay {

/// The derived class has a constructor `(const Job& job, const Value& knobs)`. The job outlives it.
/// It may have a static function `compile` with the same parameters, as solution.h describes it.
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
  template <class... Own>
  CreatedOperation(const assay_job* job, const Value& knobs, const Own&... own)
      : job_(job), operation_(job_, knobs, own...) {}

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
                         .destroy = destroy,
                         .collect = nullptr};
};

template <class Derived, class... Own>
class OfferedSolution {
 public:
  explicit OfferedSolution(SolutionInfo info, Own... own)
      : info_(std::move(info)), own_(std::move(own)...) {}

  const assay_solution* get() const { return &table_; }

 private:
  static const OfferedSolution& self(void* data) { return *static_cast<OfferedSolution*>(data); }

  static assay_status library(void* data, const assay_sink* sink) {
    return guarded(sink, [&] { give(sink, self(data).info_.library()); });
  }
  static assay_status accept(void* data, const assay_job* job, const assay_sink* sink) {
    const auto ask = [&](const Own&... own) { return Derived::accept(Job(job), own...); };
    return guarded(sink, [&] { give(sink, std::apply(ask, self(data).own_)); });
  }
  static assay_status create(void* data, const assay_job* job, const assay_value* knobs,
                             const assay_operation** operation, const assay_sink* sink) {
    const auto make = [&](const Own&... own) {
      return std::make_unique<CreatedOperation<Derived>>(job, copy_of(knobs), own...);
    };
    return guarded(sink, [&] {
      auto created = std::apply(make, self(data).own_);
      give(sink, created->details());
      *operation = created.release()->get();
    });
  }

  static constexpr bool can_compile =
      requires(const Job& job, const Value& knobs, const Own&... own) {
    Derived::compile(job, knobs, own...);
  };
  static assay_status compile([[maybe_unused]] void* data, [[maybe_unused]] const assay_job* job,
                              [[maybe_unused]] const assay_value* knobs, const assay_sink* sink) {
    return guarded(sink, [&] {
      if constexpr (can_compile) {
        std::apply([&](const Own&... own) { Derived::compile(Job(job), copy_of(knobs), own...); },
                   self(data).own_);
      }
    });
  }

  SolutionInfo info_;
  std::tuple<Own...> own_;
  Schema metrics_{info_.metrics};
  assay_solution table_{.size = sizeof table_,
                        .data = this,
                        .name = info_.name,
                        .help = info_.help,
                        .workload = info_.workload,
                        .backend = info_.backend,
                        .language = info_.language,
                        .metrics = metrics_.get(),
                        .library = info_.library != nullptr ? library : nullptr,
                        .accept = accept,
                        .create = create,
                        .compile = can_compile ? compile : nullptr};
};

}  // namespace detail

/// A table for `Derived` that lives as long as the process, as a definer returns one. It keeps
/// `own`, and passes it to the constructor and to `accept` after their usual arguments.
template <std::derived_from<Operation> Derived, class... Own>
const assay_solution* make_solution(const SolutionInfo& info, Own... own) {
  using Offered = detail::OfferedSolution<Derived, Own...>;
  static std::vector<std::unique_ptr<Offered>> offered;
  return offered.emplace_back(std::make_unique<Offered>(info, std::move(own)...))->get();
}

/// Offers `Derived` as a solution. One class may serve several workloads, backends or languages.
template <std::derived_from<Operation> Derived>
void add_solution(Plugin& plugin, const SolutionInfo& info) {
  plugin.add(ASSAY_SOLUTION, make_solution<Derived>(info));
}

}  // namespace assay
