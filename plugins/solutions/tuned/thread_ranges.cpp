#include "thread_ranges.hpp"

namespace assay::tuned {

uint64_t tensor_bytes(const Job& job) {
  uint64_t bytes = 0;
  for (const Tensor& tensor : job.tensors()) bytes += dense_bytes(tensor);
  return bytes;
}

ThreadRanges::ThreadRanges(const Job& job, uint64_t elements, uint64_t least_bytes)
    : threads_(job), elements_(elements) {
  const auto worth = std::clamp<uint64_t>(tensor_bytes(job) / least_bytes, 1, threads_.count());
  length_ = round_up(ceil_div(elements, worth), 64);
  count_ = static_cast<uint32_t>(ceil_div(elements, length_));
}

}  // namespace assay::tuned
