#include "host/verify/inputs.hpp"

#include <algorithm>
#include <cmath>

#include "host/verify/lockstep.hpp"

namespace assay::host {
namespace {

using Element = std::vector<std::byte>;

constexpr uint64_t lanes = 32;

/// As far as factors below 1024 can tell.
bool is_odd_prime(uint64_t number) {
  for (uint64_t factor = 3; factor < 1024 && factor * factor <= number; factor += 2) {
    if (number % factor == 0) return false;
  }
  return number % 2 == 1;
}

/// One of the `count` indices from `first` on. No stride from the start meets a prime, and since
/// all the changes share a `lane`, a stride from elsewhere is little likelier to meet them than
/// one.
uint64_t unwatched_index(uint64_t first, uint64_t count, uint64_t chance, uint64_t lane) {
  for (const uint64_t period : {lanes, uint64_t{1}}) {
    for (uint64_t step = 0; step < std::min<uint64_t>(count, 4096); ++step) {
      const uint64_t index = first + (chance % count + step) % count;
      if (index % period == lane % period && is_odd_prime(index)) return index;
    }
  }
  return first + chance % count;
}

/// Above zero for any two that differ.
double distance(assay_dtype dtype, const Element& one, const Element& other) {
  if (one == other) return 0;
  double from = 0;
  double to = 0;
  try {
    decode(dtype, one.data(), {&from, 1});
    decode(dtype, other.data(), {&to, 1});
  } catch (const Unsupported&) {
    return 1;
  }
  return std::fmax(std::abs(to - from), 0x1p-1022);
}

/// One rank's among the elements of an edit.
template <class Elements>
auto element_of(uint64_t rank, Elements& elements) {
  const size_t width = elements.size() / lockstep().ranks;
  return std::span(elements).subspan(rank * width, width);
}

}  // namespace

std::span<const std::byte> Edit::element() const { return element_of(lockstep().rank, elements); }

Inputs::Inputs(const PosedProblem& problem, uint64_t pattern, uint64_t seed)
    : problem_(&problem), pattern_(pattern), seed_(seed), changes_(problem.tensors().size()) {}

void Inputs::fill(uint64_t rank, uint64_t seed, size_t tensor, uint64_t first,
                  std::span<std::byte> to) const {
  if (rank > 0) seed = derive_seed(~seed, rank);
  const uint64_t count = to.size() / dtype_bytes(problem_->tensors()[tensor].dtype);
  const assay_elements into{sizeof into, tensor, first, count, to.data()};
  call(problem_->table().fill, problem_->table().state, pattern_, seed, &into);
}

void Inputs::make(size_t tensor, uint64_t first, std::span<std::byte> to) const {
  make_of(lockstep().rank, tensor, first, to);
}

void Inputs::make_of(uint64_t rank, size_t tensor, uint64_t first, std::span<std::byte> to) const {
  fill(rank, seed_, tensor, first, to);
  const Changes& changes = changes_[tensor];
  for (size_t each = 0; each < changes.indices.size(); ++each) {
    const auto element = element_of(rank, changes.elements[each]);
    const uint64_t index = changes.indices[each];
    if (index >= first && index - first < to.size() / element.size()) {
      std::memcpy(&to[(index - first) * element.size()], element.data(), element.size());
    }
  }
}

std::vector<Edit> Inputs::draw_edits(size_t tensor, uint64_t few, uint64_t seed) const {
  if (!problem_->may_mix(tensor)) return {};
  const uint64_t count = element_count(problem_->tensors()[tensor]);
  const uint64_t spared = count > 2 ? 1 : 0;
  few = std::clamp<uint64_t>(count / 16, 1, few);
  const uint64_t stretch = (count - 2 * spared) / few;
  std::vector<Edit> edits;
  for (uint64_t each = 0; each < few; ++each) {
    const uint64_t chance = derive_seed(seed, each);
    const uint64_t index =
        unwatched_index(spared + each * stretch, stretch, chance, seed % lanes | 1U);
    if (auto edit = edit_at(tensor, index, chance)) edits.push_back(std::move(*edit));
  }
  return edits;
}

void Inputs::make_idle(Edit& edit) const {
  for (uint64_t rank = 0; rank < lockstep().ranks; ++rank)
    make_of(rank, edit.tensor, edit.index, element_of(rank, edit.elements));
}

void Inputs::apply(Edit edit) {
  changes_[edit.tensor].indices.push_back(edit.index);
  changes_[edit.tensor].elements.push_back(std::move(edit.elements));
}

/// Takes the element from other seeds' inputs, so that it is one that the workload could make, and
/// of those the furthest, so that it moves the answer most. All ranks choose by the first one's.
std::optional<Edit> Inputs::edit_at(size_t tensor, uint64_t index, uint64_t seed) const {
  constexpr uint64_t candidates = 16;
  const assay_dtype dtype = problem_->tensors()[tensor].dtype;
  Element before(dtype_bytes(dtype));
  make_of(0, tensor, index, before);
  Element after = before;
  Element candidate = before;
  uint64_t chosen = 0;
  for (uint64_t each = 0; each < candidates; ++each) {
    fill(0, derive_seed(seed, each), tensor, index, candidate);
    if (distance(dtype, before, candidate) <= distance(dtype, before, after)) continue;
    after = candidate;
    chosen = each;
  }
  if (after == before) return std::nullopt;
  after.resize(before.size() * lockstep().ranks);
  for (uint64_t rank = 1; rank < lockstep().ranks; ++rank)
    fill(rank, derive_seed(seed, chosen), tensor, index, element_of(rank, after));
  return Edit{tensor, index, std::move(after)};
}

}  // namespace assay::host
