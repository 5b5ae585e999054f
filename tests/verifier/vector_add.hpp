// The verifier by itself, around a vector add that a test can tamper with.
#pragma once

#include <algorithm>

#include "host/verify/verifier.hpp"
#include "tests/support/rig.hpp"

namespace assay::host {

/// The verifier only asks it to repack, which it does not.
inline constexpr assay_operation no_operation{
    .size = sizeof no_operation,
    .state = nullptr,
    .flags = 0,
    .enqueue = [](void*, const assay_sink*) { return ASSAY_OK; },
    .repack = nullptr,
    .metrics = nullptr,
    .destroy = nullptr,
    .collect = nullptr};

struct VectorAdd {
  enum : size_t { a, b, c };

  explicit VectorAdd(uint64_t length, const Verifier::Options& options = {.seed = 7})
      : n(length),
        verifier({device, problem, tensors, operation, [this] { run(); },
                  [this](std::string_view step) { begin(step); }},
                 options) {
    for (const Tensor& tensor : problem.tensors())
      tensors.emplace_back(device, tensor, tensors.size());
    verifier.before_timing();
  }

  static assay_solution idle_solution() {
    assay_solution solution{};
    solution.create = [](void*, const assay_job*, const assay_value*, const assay_operation** made,
                         const assay_sink*) {
      *made = &no_operation;
      return ASSAY_OK;
    };
    return solution;
  }

  std::vector<float> read(size_t tensor) const {
    std::vector<float> values(n);
    tensors[tensor].read(0, std::as_writable_bytes(std::span(values)));
    return values;
  }
  void set(size_t tensor, uint64_t first, const std::vector<float>& values) const {
    const Tensor& placed = tensors[tensor].tensor();
    device.write(placed.buffer, placed.offset_bytes + first * sizeof(float),
                 std::as_bytes(std::span(values)));
  }
  void add() const {
    std::vector<float> sums = read(a);
    std::ranges::transform(sums, read(b), sums.begin(), std::plus());
    set(c, 0, sums);
  }

  void run() {
    ++calls;
    add();
    if (after_adding) after_adding();
  }

  void begin(std::string_view step) {
    was_written = was_written || step == "making inputs";
    if (at_next_step) std::exchange(at_next_step, {})();
  }

  uint64_t n;
  bool was_written = false;  ///< Its inputs, since a test cleared this.
  std::function<void()> at_next_step;
  uint64_t calls = 0;
  std::function<void()> after_adding;
  OpenDevice device{test::backend_named("cpu"), 0, test::devices_of("cpu").at(0)};
  Value params = Value::Map{{"n", n}, {"dtype", "f32"}};
  PosedProblem problem{test::workload_named("vector_add"), params};
  GuardedTensors tensors;
  ReadyOperation operation{idle_solution(), device, {params}, {}, {}};
  Verifier verifier;
};

}  // namespace assay::host
