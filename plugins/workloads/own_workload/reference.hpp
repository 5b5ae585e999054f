// A workload's reference, compiled when it is first needed. Every case of a problem is checked on
// the same few sets of inputs, and a reference is slow, so it keeps the last problem's answers.
#pragma once

#include <set>

#include "reference_call.hpp"

namespace assay::own {

class Reference {
 public:
  /// Throws Failed if the reference is at fault.
  std::shared_ptr<const Answer> answer(const ProblemSpec& spec, const Evidence& evidence);

  /// Its answer for inputs that the user did not choose, or nothing if it cannot take them. It is
  /// tried in a child process, and built to stop at a signed overflow and the like.
  std::optional<Answer> try_answer(const ProblemSpec& spec, const Evidence& evidence,
                                   const InputChange& change = {});
  /// The same, but the answer is kept for `answer` to give.
  bool can_take(const ProblemSpec& spec, const Evidence& evidence);

 private:
  using Key = std::vector<uint64_t>;  ///< Hashes of the inputs.

  struct Answers {
    Value params;
    std::map<Key, std::shared_ptr<const Answer>> kept{};
    uint64_t kept_bytes = 0;
    std::pair<Key, std::shared_ptr<const Answer>> latest{};  ///< Kept whatever its size.
    std::set<Key> refused{};
    std::chrono::steady_clock::duration slowest{};
  };

  Key key_of(const ProblemSpec& spec, const Evidence& evidence);
  std::shared_ptr<const Answer> find(const Key& key);
  std::shared_ptr<const Answer> keep(const Key& key, Answer answer);

  Answers answers_;
};

}  // namespace assay::own
