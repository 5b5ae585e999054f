// Running a user's function on inputs that it may not survive. A suite's integers may be indices or
// counts, and no key says so.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <span>

namespace assay::own {

/// A copy of some bytes that a child process shares. It ends where a long stretch of inaccessible
/// addresses begins, so that a read past its end crashes instead of finding something.
class FencedCopy {
 public:
  explicit FencedCopy(std::span<const std::byte> from);
  FencedCopy(const FencedCopy&) = delete;
  FencedCopy& operator=(const FencedCopy&) = delete;
  ~FencedCopy();

  std::span<std::byte> bytes() const { return bytes_; }

 private:
  std::span<std::byte> mapping_;
  std::span<std::byte> bytes_;
};

/// Whether `task` returns, when run in a copy of this process that leaves no core file. With a
/// `limit` it is a trial: it must return in that time, and what it prints is dropped.
bool returns_in_child(const std::function<void()>& task, std::optional<std::chrono::seconds> limit);

}  // namespace assay::own
