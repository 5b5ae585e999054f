#pragma once

#include <optional>
#include <span>
#include <vector>

#include "host/abi/problem.hpp"
#include "host/measure/chance.hpp"

namespace assay::host {

/// Another value for one element of an input.
struct Edit {
  size_t tensor;
  uint64_t index;
  std::vector<std::byte> elements;  ///< One for each rank.

  /// This rank's.
  std::span<const std::byte> element() const;
};

/// One set of a problem's inputs. It holds no elements but its few changes: the rest are made again
/// from the seed whenever they are wanted. In a collective it stands for the inputs of all ranks,
/// which differ in their elements and are changed in the same places.
class Inputs {
 public:
  Inputs(const PosedProblem& problem, uint64_t pattern, uint64_t seed);

  /// Those that are checked before timing in a suite with this `seed`.
  static Inputs of_suite(const PosedProblem& problem, uint64_t pattern, uint64_t seed) {
    return {problem, pattern, derive_seed(seed, 0)};
  }

  uint64_t pattern() const { return pattern_; }
  /// Any thread may call it.
  void make(size_t tensor, uint64_t first, std::span<std::byte> to) const;
  /// The same of any rank.
  void make_of(uint64_t rank, size_t tensor, uint64_t first, std::span<std::byte> to) const;

  /// Other values for at most `few` scattered elements of an input, where a kernel is least likely
  /// to look when it guesses that nothing has changed. None for an input that is the same for every
  /// seed, or that may not be mixed.
  std::vector<Edit> draw_edits(size_t tensor, uint64_t few, uint64_t seed) const;
  /// Gives it the values that are there already.
  void make_idle(Edit& edit) const;
  void apply(Edit edit);
  const std::vector<uint64_t>& changed(size_t tensor) const { return changes_[tensor].indices; }

  bool operator==(const Inputs& other) const = default;

 private:
  struct Changes {
    std::vector<uint64_t> indices;
    std::vector<std::vector<std::byte>> elements;

    bool operator==(const Changes& other) const = default;
  };

  void fill(uint64_t rank, uint64_t seed, size_t tensor, uint64_t first,
            std::span<std::byte> to) const;
  std::optional<Edit> edit_at(size_t tensor, uint64_t index, uint64_t seed) const;

  const PosedProblem* problem_;
  uint64_t pattern_;
  uint64_t seed_;
  std::vector<Changes> changes_;
};

}  // namespace assay::host
