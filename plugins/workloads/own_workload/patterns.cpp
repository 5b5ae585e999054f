#include "patterns.hpp"

#include <algorithm>

namespace assay::own {
namespace {

/// Two patterns reach both ends, and in many rows most other places too. Few rows need more: two,
/// or many where a check is cheap.
void add_extremes(const ProblemSpec& spec, std::vector<size_t> tensors, std::vector<Pattern>& to) {
  std::erase_if(tensors, [&](size_t index) { return element_count(spec.tensors[index]) < 4; });
  if (tensors.empty()) return;
  const bool has_few_rows = std::ranges::any_of(tensors, [&](size_t index) {
    return element_count(spec.tensors[index]) < 4 * row_length(spec.tensors[index]);
  });
  const bool is_small = std::ranges::all_of(
      spec.tensors, [](const TensorSpec& tensor) { return element_count(tensor) <= 1 << 18; });
  const uint64_t for_few_rows = is_small ? 32 : 4;
  for (uint64_t turn = 0; turn < (has_few_rows ? for_few_rows : 2); ++turn) {
    to.push_back({Pattern::Kind::extremes, tensors, turn});
  }
}

/// One tensor at a time, as tiny weights would hide what is done to tiny data; and the largest
/// together, as a tensor and its residual must both be tiny for their sum to be.
void add_tiny(const ProblemSpec& spec, std::vector<size_t> tensors, std::vector<Pattern>& to) {
  std::erase_if(tensors, [&](size_t index) { return is_narrow(spec.tensors[index].dtype); });
  if (tensors.empty()) return;
  const auto size_of = [&](size_t index) { return element_count(spec.tensors[index]); };
  std::ranges::stable_sort(tensors, std::greater(), size_of);
  for (size_t at = 0; at < std::min<size_t>(tensors.size(), 3); ++at) {
    to.push_back({Pattern::Kind::tiny, {tensors[at]}});
  }
  const uint64_t largest = size_of(tensors.front());
  std::erase_if(tensors, [&](size_t index) { return size_of(index) < largest; });
  if (tensors.size() > 1) to.push_back({Pattern::Kind::tiny, tensors});
}

}  // namespace

std::string Pattern::name() const {
  if (kind == Kind::full_range) return "full-range integers";
  return kind == Kind::extremes ? "planted extremes" : "tiny magnitudes";
}

uint64_t row_length(const TensorSpec& tensor) {
  const uint64_t last =
      tensor.is_complex ? 2 * tensor.sizes[tensor.rank - 2] : tensor.sizes[tensor.rank - 1];
  return last < 4 ? element_count(tensor) : last;
}

/// The host gives the first and the last new seeds, and mixes seeds in them, so neither is a stress
/// pattern: the reference must have been tried on the very inputs that a kernel gets.
std::vector<Pattern> patterns_of(const ProblemSpec& spec) {
  std::vector<size_t> reals;
  std::vector<size_t> integers;
  bool varies = false;
  const bool is_stressed = (spec.reference != nullptr || spec.check != nullptr) &&
                           std::ranges::none_of(spec.tensors, [](const TensorSpec& tensor) {
                             return tensor.tolerance && tensor.tolerance->rms > 0;
                           });
  for (size_t index = 0; index < spec.tensors.size(); ++index) {
    const TensorSpec& tensor = spec.tensors[index];
    varies = varies || tensor.fill.vary > 0;
    if (!is_stressed || tensor.role == ASSAY_ROLE_OUT || tensor.fill.is_stated) continue;
    // These have no room for a stress pattern beyond their default range.
    if (dtype_bits(tensor.dtype) < 8 || tensor.dtype == ASSAY_F8E8M0) continue;
    (is_floating(tensor.dtype) ? reals : integers).push_back(index);
  }
  std::vector<Pattern> patterns(1);
  // A check cannot be loosened, so it gets only the extremes, which are kept in the default range.
  const bool may_leave_range = spec.check == nullptr;
  if (may_leave_range && !integers.empty())
    patterns.push_back({Pattern::Kind::full_range, integers});
  // Integers beside reals are often indices, which would cost the reals their extremes.
  add_extremes(spec, reals.empty() ? integers : reals, patterns);
  if (may_leave_range) add_tiny(spec, reals, patterns);
  if (varies || patterns.size() > 1) patterns.push_back({Pattern::Kind::varied});
  return patterns;
}

}  // namespace assay::own
