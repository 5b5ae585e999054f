#include "pages.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include <sys/mman.h>

#include <assay/tensor.hpp>

#include "common/text.hpp"

namespace assay::cpu {
namespace {

[[noreturn]] void refuse(uint64_t bytes, int error) {
  throw Failed("out of memory: the system refused " + bytes_text(bytes) + " (" +
               std::strerror(error) + "); make the problem smaller, or raise `ulimit -v`");
}

}  // namespace

Pages::Pages(uint64_t bytes) {
  if (bytes < huge_page_bytes) {
    void* first = nullptr;
    const int error = posix_memalign(&first, page_bytes, std::max<uint64_t>(bytes, 1));
    if (error != 0) refuse(bytes, error);
    bytes_ = {static_cast<std::byte*>(first), bytes};
    return;
  }
  if (bytes >> 62U != 0) refuse(bytes, ENOMEM);
  const uint64_t padded = bytes + huge_page_bytes;
  void* start = mmap(nullptr, padded, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) refuse(bytes, errno);
  mapping_ = {static_cast<std::byte*>(start), padded};
  const auto address = reinterpret_cast<uintptr_t>(start);
  bytes_ = mapping_.subspan(round_up(address, huge_page_bytes) - address, bytes);
  madvise(bytes_.data(), bytes, MADV_HUGEPAGE);  // Advice only: small pages work too.
}

Pages::~Pages() {
  if (mapped()) {
    munmap(mapping_.data(), mapping_.size());
  } else {
    std::free(bytes_.data());
  }
}

}  // namespace assay::cpu
