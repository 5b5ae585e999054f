// The Python that this worker was forked from. Any thread may use it.
//
// The user's own `python` is the process, so its functions are simply there: they are declared
// weak, and are those of the stable ABI of 3.10. Elsewhere they are null, and the plugin still
// loads.
#pragma once

#include <string>
#include <utility>

#include <assay/value.hpp>

#include "common/words.hpp"

namespace assay::python {

struct RawObject;

/// What starts python/assay/_worker: $ASSAY_PYTHON, or else python3.
Words worker_command();
/// Has the host fork from Python the workers of the solution or workload with this `data`.
void require_runtime(const void* data, const Value& preload);

bool has_interpreter();

/// Owns a reference to a Python object, or none.
class Object {
 public:
  Object() = default;
  explicit Object(RawObject* owned) : raw_(owned) {}
  Object(Object&& other) noexcept : raw_(std::exchange(other.raw_, nullptr)) {}
  Object& operator=(Object other) noexcept {
    std::swap(raw_, other.raw_);
    return *this;
  }
  ~Object();

  explicit operator bool() const { return raw_ != nullptr; }
  RawObject* get() const { return raw_; }

  /// Frees this, as a loop that drops its results would, and becomes what `function()` returns. It
  /// is timed, so it does nothing else.
  void replace_by_calling(const Object& function);

 private:
  RawObject* raw_ = nullptr;
};

Object pair_of(const Object& first, const Object& second);

struct Returned {
  Value value;
  Object kept;
};

/// Calls "module:function" as dispatch.py does, and throws what that raises.
Returned call_python(const char* function, const Value& arguments = {}, const Object& subject = {});

/// Make one around a fork whose child may call Python. Without an interpreter it does nothing.
class ForkGuard {
 public:
  ForkGuard();
  ForkGuard(const ForkGuard&) = delete;
  ForkGuard& operator=(const ForkGuard&) = delete;
  ~ForkGuard();

  /// The child calls it first, and never destroys the guard.
  static void in_child();

 private:
  int lock_state_ = 0;
};

}  // namespace assay::python
