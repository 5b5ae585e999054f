// The launches that make up an operation, each checked against the device's limits, and the knobs
// that shape them.
#pragma once

#include <initializer_list>
#include <memory>
#include <optional>
#include <vector>

#include "common/launch.hpp"
#include "common/tile.hpp"
#include "program.hpp"

namespace assay::portable_shaders {

struct Pass {
  std::vector<const char*> files;  ///< The last is the kernel, and builds on the others.
  std::vector<Operand> operands{};
  std::vector<uint32_t> scalars{};  ///< One uniform struct, bound after the operands.
  /// The type of its arithmetic. Without one, the file stands alone and binds its operands itself.
  std::optional<assay_dtype> real{};
  bool computes_in_f16 = false;
  /// For a kernel on cooperative matrices, which is in GLSL: the size of its subgroups.
  std::optional<uint64_t> subgroup_size{};
  Value constants{};  ///< BLOCK, BLOCKS and GRID_WIDTH are added to them.
  uint64_t blocks = 1;
  uint64_t block = 256;
  uint64_t shared_bytes = 0;
  /// A bound on the turns of all an invocation's loops, with one more for leaving each.
  uint64_t loop_turns = 0;
  std::optional<Tile> tile{};
  bool repeats = false;  ///< It runs the code of the pass before, with that one's constants.
};

class Passes {
 public:
  /// Only checks the passes, and gathers the knobs that they ask for.
  Passes(const Job& job, Language language) : job_(job), language_(language) {}
  Passes(const Job& job, Language language, Value knobs)
      : job_(job), language_(language), is_for_running_(true), knobs_(std::move(knobs)) {}

  Language language() const { return language_; }
  bool is_for_running() const { return is_for_running_; }
  /// Whether the driver lets an invocation's loops take so many turns.
  bool can_loop(uint64_t turns) const;

  /// A knob's value.
  Value knob(const char* name, const Value& fallback, std::initializer_list<Value> others);
  /// The knob `threads`: the invocations in a workgroup, for a kernel that can have any number.
  uint64_t threads(uint64_t fallback = 256);

  /// Throws Unsupported if the device cannot run it, or would get it wrong.
  void add(Pass pass);
  /// Workspace, through which one pass hands `count` elements to the next.
  Tensor scratch(assay_dtype dtype, uint64_t count) const;

  void enqueue() {
    for (const auto& launch : launches_) launch->enqueue();
  }

  const Value& knobs() const { return knobs_; }
  const Value& details() const { return details_; }

 private:
  void check_limits(const Pass& pass) const;

  const Job& job_;
  Language language_;
  bool is_for_running_ = false;
  Value knobs_;  ///< Their values, or else the lists to offer.
  Value details_;
  std::vector<std::unique_ptr<Launch>> launches_;
};

inline std::optional<Tensor> if_used(const Job& job, const char* name) {
  const Tensor* tensor = job.find(name);
  return tensor != nullptr ? std::optional(*tensor) : std::nullopt;
}

}  // namespace assay::portable_shaders
