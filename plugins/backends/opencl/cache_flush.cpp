#include "cache_flush.hpp"

#include <algorithm>

namespace assay::opencl {
namespace {

constexpr const char* flush_source =
#include "flush.inc"
    ;

/// Where the cache's size is unknown, twice the largest that a GPU has.
uint64_t flush_bytes(const Value& facts) {
  return std::min({2 * facts["cache_bytes"].otherwise(256 << 20).count(),
                   facts["max_buffer_bytes"].count(), facts["memory_bytes"].count() / 8});
}

}  // namespace

CacheFlush::CacheFlush(const Session& session)
    : bytes_(flush_bytes(session.facts)),
      threads_(std::min<uint64_t>(256, session.facts["max_block_threads"].count())),
      zeros_(session, bytes_, uncounted_bytes_),
      kernel_(session, {sizeof(assay_source), "opencl", "flush.cl", flush_source, "flush", nullptr,
                        nullptr}) {
  const cl_uchar zero = 0;
  check(api().clEnqueueFillBuffer(session.queue.get(), zeros_.memory(), &zero, 1, 0, bytes_, 0,
                                  nullptr, nullptr),
        "fill the buffer that empties the caches");
}

void CacheFlush::enqueue() {
  const assay_argument zeros{sizeof zeros, &zeros_, 0, bytes_, nullptr};
  const assay_argument* arguments[] = {&zeros, nullptr};
  const uint64_t blocks = bytes_ / sizeof(cl_uint4) / threads_;
  kernel_.launch({sizeof(assay_launch), {blocks, 1, 1}, {threads_, 1, 1}, 0, arguments});
}

}  // namespace assay::opencl
