#include "host/verify/digest.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstring>

namespace assay::host {
namespace {

constexpr uint64_t least_block = 64;
constexpr uint64_t most_blocks = 1 << 16;
constexpr uint64_t lanes = 8;

/// They differ, so that two elements that change places change the sum.
constexpr auto weights = [] {
  std::array<double, least_block> each{};
  for (uint64_t at = 0; at < least_block; ++at) each[at] = 1 + static_cast<double>(at) / 64;
  return each;
}();

uint64_t block_of(const Tensor& tensor) {
  return round_up(ceil_div(element_count(tensor), most_blocks), least_block);
}

double weighted_sum(const std::array<double, least_block>& values) {
  std::array<double, lanes> sums{};
  for (uint64_t at = 0; at < least_block; at += lanes) {
    for (uint64_t lane = 0; lane < lanes; ++lane)
      sums[lane] += values[at + lane] * weights[at + lane];
  }
  return ((sums[0] + sums[1]) + (sums[2] + sums[3])) + ((sums[4] + sums[5]) + (sums[6] + sums[7]));
}

/// Of `count` elements that start `skipped` into a stretch of `least_block`, and end within it.
double sum_of(assay_dtype dtype, const std::byte* elements, uint64_t skipped, uint64_t count) {
  std::array<double, least_block> values;
  if (count < least_block) values.fill(0);
  const std::span<double> part = std::span(values).subspan(skipped, count);
  const uint64_t width = dtype_bytes(dtype);
  if (has_nan(dtype)) {
    decode(dtype, elements, part);
  } else if (width == 1 || width == 4) {
    decode(width == 1 ? ASSAY_U8 : ASSAY_U32, elements, part);
  } else {  // A double cannot hold every integer of 64 bits, but it can hold a hash of one.
    for (uint64_t at = 0; at < count; ++at) {
      uint64_t word = 0;
      std::memcpy(&word, elements + at * width, std::min<uint64_t>(width, sizeof word));
      part[at] = static_cast<double>(derive_seed(word, 0) >> 32U);
    }
  }
  const double sum = weighted_sum(values);
  if (std::isfinite(sum)) return sum;
  // An infinity may be the right answer, and must not hide its neighbours.
  for (double& value : values) value = std::isinf(value) ? std::copysign(1e3, value) : value;
  return weighted_sum(values);
}

/// Throws WrongAt if a guard band has changed.
void digest(const GuardedTensor& output, std::vector<double>& sums) {
  const assay_dtype dtype = output.tensor().dtype;
  const uint64_t width = dtype_bytes(dtype);
  const uint64_t block = block_of(output.tensor());
  sums.assign(ceil_div(element_count(output.tensor()), block), 0);
  output.inspect([&](uint64_t first, std::span<std::byte> elements) {
    const uint64_t end = first + elements.size() / width;
    for (uint64_t at = first, index = first / block; at < end; ++index) {
      const uint64_t stop = std::min(end, (index + 1) * block);
      const bool is_whole = stop - at == block;
      double sum = 0;
      while (at < stop) {
        const uint64_t count = std::min(least_block - at % least_block, stop - at);
        sum += sum_of(dtype, &elements[(at - first) * width], at % least_block, count);
        at += count;
      }
      if (is_whole) {
        sums[index] = sum;
      } else {
        std::atomic_ref(sums[index]).fetch_add(sum, std::memory_order_relaxed);
      }
    }
  });
}

struct Deviation {
  double size = 0;
  uint64_t block = 0;
};

Deviation widest(const std::vector<double>& sums, const std::vector<double>& baseline) {
  Deviation found;
  for (uint64_t block = 0; block < sums.size(); ++block) {
    if (sums[block] == baseline[block]) continue;
    const double size = std::abs(sums[block] - baseline[block]);
    if (std::isnan(size)) return {INFINITY, block};
    if (size > found.size) found = {size, block};
  }
  return found;
}

}  // namespace

DigestCheck::DigestCheck(Checker& checker, std::string when)
    : checker_(checker), when_(std::move(when)) {}

void DigestCheck::look() {
  const GuardedTensors& tensors = checker_.subject().tensors;
  checker_.subject().begin_step("checking the answer");
  checker_.subject().operation.collect();
  latest_.resize(tensors.size());
  with_dump(tensors, when_, [&] {
    for (const GuardedTensor& each : tensors) {
      if (is_output(each.tensor())) digest(each, latest_[each.index()]);
    }
  });
  if (baseline_.empty()) {
    baseline_ = latest_;
    records_.resize(tensors.size());
    return;
  }
  ++compared_;
  for (const GuardedTensor& each : tensors) {
    const auto [size, block] = widest(latest_[each.index()], baseline_[each.index()]);
    double& record = records_[each.index()];
    if (size <= 2 * record) continue;
    const uint64_t length = block_of(each.tensor());
    const uint64_t end = std::min((block + 1) * length, element_count(each.tensor()));
    Suspects suspects{.tensor = each.index()};
    for (uint64_t index = block * length; index < end; ++index) suspects.indices.push_back(index);
    checker_.check(when_, Checker::Look::outputs, suspects);
    varies_ = true;
    if (std::isfinite(size)) record = size;
  }
}

}  // namespace assay::host
