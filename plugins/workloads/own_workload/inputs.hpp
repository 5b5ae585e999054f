// The inputs of a suite's own workload. Constants, files and what generators make are given exactly
// as they are: they may be indices, a triangular matrix or a recorded answer, which no change would
// leave valid. Only a fill that says `vary` has every element moved a little, in the last pattern.
#pragma once

#include <list>
#include <map>
#include <mutex>

#include "patterns.hpp"

namespace assay::own {

class InputMaker {
 public:
  /// `spec` must outlive it.
  explicit InputMaker(const ProblemSpec& spec) : spec_(spec) {}

  /// From any thread. Throws Failed if a generator is at fault.
  void fill(const Pattern& pattern, uint64_t seed, const assay_elements& into) const;

 private:
  void fill_all_digits(const Pattern& pattern, uint64_t seed, const assay_elements& into) const;

  /// The elements that one call of a generator made, by the tensors' places.
  using Generated = std::map<size_t, std::vector<std::byte>>;

  std::shared_ptr<const Generated> generated(const Generator& generator, uint64_t seed) const;
  Generated generate(const Generator& generator, uint64_t seed) const;

  struct History {
    std::list<std::pair<uint64_t, std::shared_ptr<const Generated>>> recent;  ///< By seed.
    std::map<uint64_t, uint64_t> hashes;  ///< Of what each seed gave.
  };

  const ProblemSpec& spec_;
  mutable std::recursive_mutex generating_;  ///< A generator may read what another makes.
  mutable std::map<const Generator*, History> histories_;
};

}  // namespace assay::own
