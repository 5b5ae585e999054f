#include "host/verify/inputs.hpp"

#include <algorithm>

namespace assay::host {

Inputs::Inputs(const PosedProblem& problem, uint64_t pattern, uint64_t seed)
    : problem_(&problem), pattern_(pattern), seed_(seed), changes_(problem.tensors().size()) {}

void Inputs::fill(uint64_t seed, size_t tensor, uint64_t first, std::span<std::byte> to) const {
  const uint64_t count = to.size() / dtype_bytes(problem_->tensors()[tensor].dtype);
  const assay_elements into{sizeof into, tensor, first, count, to.data()};
  call(problem_->table().fill, problem_->table().state, pattern_, seed, &into);
}

void Inputs::make(size_t tensor, uint64_t first, std::span<std::byte> to) const {
  fill(seed_, tensor, first, to);
  const Changes& changes = changes_[tensor];
  for (size_t each = 0; each < changes.indices.size(); ++each) {
    const auto& element = changes.elements[each];
    const uint64_t index = changes.indices[each];
    if (index >= first && index - first < to.size() / element.size()) {
      std::memcpy(&to[(index - first) * element.size()], element.data(), element.size());
    }
  }
}

void Inputs::change_a_few() {
  for (size_t tensor = 0; tensor < changes_.size(); ++tensor) {
    if (problem_->tensors()[tensor].role == ASSAY_ROLE_OUT) continue;
    const uint64_t count = element_count(problem_->tensors()[tensor]);
    const uint64_t spared = count > 2 ? 1 : 0;
    const uint64_t few = std::clamp<uint64_t>(count / 16, 1, 8);
    const uint64_t stretch = (count - 2 * spared) / few;
    for (uint64_t each = 0; each < few; ++each) {
      const uint64_t chance = derive_seed(~seed_, tensor * 8 + each);
      change(tensor, spared + each * stretch + chance % stretch);
    }
  }
}

/// Takes the element from another seed's inputs, so that it is one that the workload could make.
void Inputs::change(size_t tensor, uint64_t index) {
  constexpr uint64_t attempts = 16;
  std::vector<std::byte> before(dtype_bytes(problem_->tensors()[tensor].dtype));
  fill(seed_, tensor, index, before);
  auto after = before;
  for (uint64_t attempt = 0; attempt < attempts && after == before; ++attempt) {
    fill(derive_seed(seed_, attempt), tensor, index, after);
  }
  changes_[tensor].indices.push_back(index);
  changes_[tensor].elements.push_back(std::move(after));
}

}  // namespace assay::host
