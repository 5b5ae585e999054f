#include "reference.hpp"

#include <algorithm>

#include "common/hash.hpp"

namespace assay::own {

std::shared_ptr<const Answer> Reference::answer(const ProblemSpec& spec, const Evidence& evidence) {
  const Key key = key_of(spec, evidence);
  if (auto kept = find(key)) return kept;
  load_function(*spec.reference);
  const auto start = std::chrono::steady_clock::now();
  Answer made = call_reference(spec, evidence, nullptr);
  answers_.slowest = std::max(answers_.slowest, std::chrono::steady_clock::now() - start);
  return keep(key, std::move(made));
}

std::optional<Answer> Reference::try_answer(const ProblemSpec& spec, const Evidence& evidence,
                                            const InputChange& change) {
  using std::chrono::seconds;
  const Trial trial{std::chrono::ceil<seconds>(seconds(1) + 8 * answers_.slowest), change};
  try {
    return call_reference(spec, evidence, &trial);
  } catch (const Failed&) {
    return std::nullopt;
  }
}

bool Reference::can_take(const ProblemSpec& spec, const Evidence& evidence) {
  const Key key = key_of(spec, evidence);
  if (answers_.refused.contains(key)) return false;
  if (find(key) != nullptr) return true;
  if (auto tried = try_answer(spec, evidence)) return keep(key, std::move(*tried)) != nullptr;
  answers_.refused.insert(key);
  return false;
}

/// It also forgets the answers of any other problem.
Reference::Key Reference::key_of(const ProblemSpec& spec, const Evidence& evidence) {
  if (spec.params != answers_.params) answers_ = {spec.params};
  Key hashes;
  for (size_t index = 0; index < spec.tensors.size(); ++index) {
    const Tensor& tensor = spec.tensors[index];
    if (tensor.role == ASSAY_ROLE_OUT) continue;
    const size_t start = hashes.size();
    hashes.resize(start + ceil_div(element_count(tensor), chunk_elements));
    for_each_chunk(evidence, index, [&](uint64_t first, uint64_t count) {
      std::string bytes(count * dtype_bytes(tensor.dtype), '\0');
      evidence.raw_input(index, first, count, bytes.data());
      hashes[start + first / chunk_elements] = hash64(bytes);
    });
  }
  return hashes;
}

/// If there is none, the latest is freed to make room for the one that the caller will compute.
std::shared_ptr<const Answer> Reference::find(const Key& key) {
  if (const auto kept = answers_.kept.find(key); kept != answers_.kept.end()) return kept->second;
  if (key != answers_.latest.first) answers_.latest = {};
  return answers_.latest.second;
}

std::shared_ptr<const Answer> Reference::keep(const Key& key, Answer answer) {
  constexpr uint64_t most_bytes = 256 << 20;
  constexpr size_t most_answers = 32;
  uint64_t bytes = answers_.kept_bytes;
  for (const auto& output : answer) bytes += output.second.bytes().size();
  answers_.latest = {key, std::make_shared<const Answer>(std::move(answer))};
  if (bytes <= most_bytes && answers_.kept.size() < most_answers) {
    answers_.kept_bytes = bytes;
    answers_.kept.insert(answers_.latest);
  }
  return answers_.latest.second;
}

}  // namespace assay::own
