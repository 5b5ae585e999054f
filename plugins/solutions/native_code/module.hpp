// A user's host code, built, loaded and ready to call:
//
//   const Module module(code, {{"softmax", args}});
//   module.bind(0, {word_of(x), word_of(y), scalar_bits(args[2], names)})();
#pragma once

#include <cfenv>
#include <string>
#include <vector>

#include "common/descriptor.hpp"
#include "trampoline.hpp"

namespace assay::native {

inline uint64_t word_of(const void* address) { return reinterpret_cast<uintptr_t>(address); }

/// Puts rounding and flush-to-zero back as they were. A library built with -ffast-math changes them
/// as it loads, and references would then be computed by other rules.
class FloatingPointState {
 public:
  FloatingPointState() { std::fegetenv(&state_); }
  FloatingPointState(const FloatingPointState&) = delete;
  FloatingPointState& operator=(const FloatingPointState&) = delete;
  ~FloatingPointState() { restore(); }

  void restore() const { std::fesetenv(&state_); }

 private:
  std::fenv_t state_{};
};

/// A function with its arguments. It must not outlive its Module.
struct BoundCall {
  std::string entry;
  Trampoline trampoline = nullptr;
  std::vector<uint64_t> words{};

  /// Returns the pointer or the integer that the function gave, if its Call asks for that.
  void* operator()() const {
    void* state = nullptr;
    if (const char* error = trampoline(words.data(), &state)) fail(error);
    return state;
  }
  [[noreturn]] void fail(const char* error) const;
};

/// Each has static variables of its own, unless it is a prebuilt library that cannot be unloaded.
class Module {
 public:
  /// Throws Failed with the compiler's or the loader's messages, or Unavailable with no compiler.
  Module(UserCode code, std::vector<Call> calls);
  ~Module();

  /// `words` has an address or a scalar's bits for each argument of that call.
  BoundCall bind(size_t call, std::vector<uint64_t> words) const;

  /// A function of its own or of a library that it needs; null if there is none.
  void* find(const char* symbol) const;
  /// Whether its own code starts threads, other than through OpenMP.
  bool starts_threads() const { return starts_threads_; }
  /// Whether it may call a library other than its language's own, which might start threads.
  bool links_others() const;
  /// The name and version; empty for a prebuilt library.
  const std::string& compiler() const { return compiler_; }

  /// For when threads may still be running its code.
  void never_unload() { handle_ = nullptr; }

 private:
  bool try_load(const std::string& path);
  void load(const std::string& path);

  UserCode code_;
  std::vector<Call> calls_;
  bool starts_threads_ = false;
  std::string compiler_;
  Descriptor in_memory_;  ///< Open while it is loaded, for debuggers.
  void* handle_ = nullptr;
};

}  // namespace assay::native
