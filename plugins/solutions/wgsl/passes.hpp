// The launches that make up an operation, each checked against the device's limits.
#pragma once

#include <memory>
#include <vector>

#include "common/launch.hpp"
#include "common/tile.hpp"
#include "program.hpp"

namespace assay::wgsl {

struct Pass {
  std::vector<const char*> files;  ///< The first holds the entry.
  const char* entry = "main";
  std::vector<Operand> operands{};
  std::vector<uint32_t> scalars{};  ///< One uniform struct, bound after the operands.
  /// The type of its arithmetic. Without one, the file stands alone and binds its operands itself.
  std::optional<assay_dtype> real{};
  const char* directives = "";
  Value constants{};  ///< BLOCK and BLOCKS are added to them.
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
  enum class Purpose { check, run };

  Passes(const Job& job, Purpose purpose) : job_(job), purpose_(purpose) {}

  bool is_for_running() const { return purpose_ == Purpose::run; }
  /// Throws Unsupported if the device cannot run it, or would get it wrong.
  void add(Pass pass);
  /// Workspace, through which one pass hands `count` elements to the next.
  Tensor scratch(assay_dtype dtype, uint64_t count) const;

  void enqueue() {
    for (const auto& launch : launches_) launch->enqueue();
  }

  const Value& details() const { return details_; }

 private:
  const Job& job_;
  Purpose purpose_;
  Value details_;
  std::vector<std::unique_ptr<Launch>> launches_;
};

}  // namespace assay::wgsl
