// Writing a workload in C++: derive one class from Problem. workload.h holds the contract.
#pragma once

#include <array>
#include <atomic>
#include <exception>
#include <memory>
#include <optional>
#include <span>

#include <assay/error.hpp>
#include <assay/plugin.hpp>
#include <assay/schema.hpp>
#include <assay/tensor.hpp>
#include <assay/workload.h>

namespace assay {

/// What a check may look at. Every function but `parallel` may be called from its tasks.
class Evidence {
 public:
  Evidence(const assay_evidence* evidence, std::span<const Tensor> tensors)
      : evidence_(whole(evidence)), tensors_(tensors) {}

  uint64_t pattern() const { return evidence_.pattern; }
  uint64_t seed() const { return evidence_.seed; }
  double rms_tolerance() const { return evidence_.rms_tolerance; }
  const Tensor& tensor(size_t index) const { return tensors_[index]; }

  /// In the tensor's own type.
  void raw_input(size_t tensor, uint64_t first, uint64_t count, void* to) const {
    read(evidence_.read_input, tensor, first, count, to);
  }
  void raw_output(size_t tensor, uint64_t first, uint64_t count, void* to) const {
    read(evidence_.read_output, tensor, first, count, to);
  }

  void input(size_t tensor, uint64_t first, std::span<double> to) const {
    read_doubles(evidence_.read_input, tensor, first, to);
  }
  void output(size_t tensor, uint64_t first, std::span<double> to) const {
    read_doubles(evidence_.read_output, tensor, first, to);
  }

  std::span<const uint64_t> changed(size_t tensor) const {
    const uint64_t* indices = nullptr;
    const uint64_t count = evidence_.changed(evidence_.context, tensor, &indices);
    return {indices, count};
  }

  /// Calls `task(index)` for each index below `count`, on all the CPUs. Throws what a task threw.
  template <class Task>
  void parallel(uint64_t count, const Task& task) const {
    struct Shared {
      const Task& task;
      std::atomic<bool> failed{};
      std::exception_ptr failure{};
    } shared{task};
    const auto run = [](void* argument, uint64_t index) noexcept {
      Shared& state = *static_cast<Shared*>(argument);
      try {
        if (!state.failed) state.task(index);
      } catch (...) {
        if (!state.failed.exchange(true)) state.failure = std::current_exception();
      }
    };
    evidence_.parallel(evidence_.context, count, run, &shared);
    if (shared.failure) std::rethrow_exception(shared.failure);
  }

 private:
  using Reader = decltype(assay_evidence::read_input);

  ASSAY_OUT_OF_LINE void read(Reader reader, size_t tensor, uint64_t first, uint64_t count,
                              void* to) const {
    const assay_elements elements{sizeof elements, tensor, first, count, to};
    call(reader, evidence_.context, &elements);
  }

  ASSAY_OUT_OF_LINE void read_doubles(Reader reader, size_t tensor, uint64_t first,
                                      std::span<double> to) const {
    thread_local std::vector<double> stored;  // No type is wider.
    if (stored.size() < to.size()) stored.resize(to.size());
    read(reader, tensor, first, to.size(), stored.data());
    decode(tensors_[tensor].dtype, stored.data(), to);
  }

  assay_evidence evidence_;
  std::span<const Tensor> tensors_;
};

/// Of a workload whose answer is one element of an input, such as its largest. The host tries many
/// places in turn, each for the cost of one operation.
struct Selection {
  size_t input;
  size_t output;  ///< It has one element.
  /// Whichever element of the input is set to one of these, that is the answer.
  std::array<double, 2> values;
};

/// What a check that passed has to say.
struct Checked {
  std::string coverage;       ///< Such as "every element".
  double error_of_bound = 0;  ///< The worst error, as a share of its bound.
  std::optional<Selection> selects{};
  std::optional<double> rms_error{};  ///< If it took the evidence's `rms_tolerance`.
};

/// A check's finding, with the place of the first bad element.
struct WrongElement : Wrong {
  WrongElement(std::string tensor_name, uint64_t at, const std::string& cause, Value right = {})
      : Wrong(cause), tensor(std::move(tensor_name)), index(at), expected(std::move(right)) {}

  std::string tensor;
  uint64_t index;
  Value expected;  ///< A number; null if no one value is right.
};

/// The derived class has a constructor `(const Value& params)`, which sets the members below.
struct Problem {
  std::vector<Tensor> tensors;
  uint64_t flops = 0;
  uint64_t read_bytes = 0;
  uint64_t write_bytes = 0;
  assay_dtype arithmetic = ASSAY_F32;
  uint32_t ceiling = ASSAY_CEILING_NONE;
  uint64_t patterns = 1;
  bool knows_answer = true;  ///< Without it, or without outputs, the verdict is `not_run`.

  virtual ~Problem() = default;
  virtual void fill(uint64_t pattern, uint64_t seed, const assay_elements& into) const = 0;
  /// Throws WrongElement, or Wrong where no element is to blame.
  virtual Checked check(const Evidence& evidence) const = 0;
  virtual Value metrics(double /*time_ns*/) const { return {}; }
  virtual bool may_mix(size_t /*tensor*/) const { return true; }
  virtual Value derived() const { return {}; }
};

struct WorkloadInfo {
  const char* name;
  const char* help;
  std::vector<Field> params{};
  std::vector<Field> metrics{};
  Value (*shape)(uint64_t elements) = nullptr;
};

namespace detail {

class PosedProblem {
 public:
  explicit PosedProblem(std::unique_ptr<Problem> problem) : problem_(std::move(problem)) {
    bool has_output = false;
    for (const Tensor& tensor : problem_->tensors) {
      tensors_.push_back(&tensor);
      has_output = has_output || tensor.role != ASSAY_ROLE_IN;
    }
    tensors_.push_back(nullptr);
    table_ = {.size = sizeof table_,
              .state = this,
              .tensors = tensors_.data(),
              .flops = problem_->flops,
              .read_bytes = problem_->read_bytes,
              .write_bytes = problem_->write_bytes,
              .arithmetic = problem_->arithmetic,
              .ceiling = problem_->ceiling,
              .patterns = problem_->patterns,
              .fill = fill,
              .check = has_output && problem_->knows_answer ? check : nullptr,
              .metrics = metrics,
              .destroy = [](void* state) { delete static_cast<PosedProblem*>(state); },
              .may_mix = may_mix,
              .derived = derived};
  }

  const assay_problem* get() const { return &table_; }

 private:
  static const Problem& self(void* state) { return *static_cast<PosedProblem*>(state)->problem_; }

  static assay_status fill(void* state, uint64_t pattern, uint64_t seed, const assay_elements* into,
                           const assay_sink* sink) {
    return guarded(sink, [&] { self(state).fill(pattern, seed, whole(into)); });
  }
  static assay_status check(void* state, const assay_evidence* evidence, const assay_sink* sink) {
    return guarded(sink, [&] {
      const std::vector<Tensor>& tensors = self(state).tensors;
      try {
        const Checked checked = self(state).check(Evidence(evidence, tensors));
        Value said =
            Value::Map{{"coverage", checked.coverage}, {"error_of_bound", checked.error_of_bound}};
        if (checked.rms_error) said.set("rms_error", *checked.rms_error);
        if (const auto& selects = checked.selects) {
          said.set("selects", Value::Map{{"input", selects->input},
                                         {"output", selects->output},
                                         {"values", Value::list_of(selects->values)}});
        }
        give(sink, said);
      } catch (const WrongElement& wrong) {
        for (size_t tensor = 0; tensor < tensors.size(); ++tensor) {
          if (wrong.tensor != tensors[tensor].name) continue;
          give(sink, Value::Map{
                         {"tensor", tensor}, {"index", wrong.index}, {"expected", wrong.expected}});
        }
        throw;
      }
    });
  }
  static assay_status metrics(void* state, double time_ns, const assay_sink* sink) {
    return guarded(sink, [&] { give(sink, self(state).metrics(time_ns)); });
  }
  static uint32_t may_mix(void* state, uint64_t tensor) noexcept {
    return self(state).may_mix(tensor) ? 1 : 0;
  }
  static assay_status derived(void* state, const assay_sink* sink) {
    return guarded(sink, [&] { give(sink, self(state).derived()); });
  }

  std::unique_ptr<Problem> problem_;
  std::vector<const Tensor*> tensors_;
  assay_problem table_{};
};

}  // namespace detail

/// What `pose` hands the host, which destroys it.
ASSAY_OUT_OF_LINE const assay_problem* hand_over(std::unique_ptr<Problem> problem) {
  return (new detail::PosedProblem(std::move(problem)))->get();
}

/// Offers `Derived` as a workload; once for each class.
template <std::derived_from<Problem> Derived>
void add_workload(Plugin& plugin, WorkloadInfo info) {
  const auto pose = [](void*, const assay_value* params, const assay_problem** problem,
                       const assay_sink* sink) {
    return guarded(sink, [&] { *problem = hand_over(std::make_unique<Derived>(copy_of(params))); });
  };
  static const auto shaper = info.shape;
  const auto shape = [](void*, uint64_t elements, const assay_sink* sink) {
    return guarded(sink, [&] { give(sink, shaper(elements)); });
  };
  static const Schema params(std::move(info.params));
  static const Schema metrics(std::move(info.metrics));
  static const assay_workload table{
      sizeof table, nullptr,       info.name, info.help,
      params.get(), metrics.get(), pose,      shaper != nullptr ? +shape : nullptr,
      nullptr,      nullptr};
  plugin.add(ASSAY_WORKLOAD, &table);
}

}  // namespace assay
