// Page-aligned host memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace assay::cpu {

inline constexpr uint64_t page_bytes = 4096;
inline constexpr uint64_t huge_page_bytes = uint64_t{2} << 20U;

/// From a huge page upwards it is mapped afresh, in huge pages where the system has them, and none
/// of it is touched. Less comes from the heap, which needs no system call.
class Pages {
 public:
  explicit Pages(uint64_t bytes);
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages();

  std::span<std::byte> bytes() const { return bytes_; }
  bool mapped() const { return !mapping_.empty(); }

 private:
  std::span<std::byte> bytes_;
  std::span<std::byte> mapping_;
};

}  // namespace assay::cpu
