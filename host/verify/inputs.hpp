#pragma once

#include <span>
#include <vector>

#include "host/abi/problem.hpp"
#include "host/measure/chance.hpp"

namespace assay::host {

/// One set of a problem's inputs. It holds no elements but its few changes: the rest are made again
/// from the seed whenever they are wanted.
class Inputs {
 public:
  Inputs(const PosedProblem& problem, uint64_t pattern, uint64_t seed);

  uint64_t pattern() const { return pattern_; }
  /// Any thread may call it.
  void make(size_t tensor, uint64_t first, std::span<std::byte> to) const;

  /// Gives a few scattered elements of an input other values, where a kernel is least likely to
  /// look when it guesses that nothing has changed. Once for each tensor. An input that is the same
  /// for every seed stays as it is.
  void change_a_few(size_t tensor);
  const std::vector<uint64_t>& changed(size_t tensor) const { return changes_[tensor].indices; }

  bool operator==(const Inputs& other) const = default;

 private:
  struct Changes {
    std::vector<uint64_t> indices;
    std::vector<std::vector<std::byte>> elements;

    bool operator==(const Changes& other) const = default;
  };

  void fill(uint64_t seed, size_t tensor, uint64_t first, std::span<std::byte> to) const;
  void change(size_t tensor, uint64_t index);

  const PosedProblem* problem_;
  uint64_t pattern_;
  uint64_t seed_;
  std::vector<Changes> changes_;
};

}  // namespace assay::host
