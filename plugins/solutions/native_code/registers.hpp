// Calling a function whose parameters are known only at run time, at the cost of a plain call.
//
// The ABIs of x86-64 and 64-bit Arm deal integers and pointers into one row of registers, reals
// into another, and what is left onto the stack in words of 8 bytes. A callee ignores what it does
// not expect. So one signature with both rows full serves every function of such scalars.
#pragma once

#include <array>
#include <bit>
#include <span>
#include <utility>

#include "arguments.hpp"

namespace assay::native {

class Registers {
 public:
  Registers() = default;
  Registers(std::span<const Arg> args, std::span<const uint64_t> words) {
    size_t integers = 0;
    size_t reals = 0;
    for (size_t at = 0; at < args.size(); ++at) {
      const bool is_real = args[at].dtype == ASSAY_F32 || args[at].dtype == ASSAY_F64;
      if (is_real && reals < reals_.size()) {
        reals_[reals++] = std::bit_cast<double>(words[at]);
      } else if (!is_real && integers < integers_.size()) {
        integers_[integers++] = words[at];
      } else if (stacked_ < stack_.size()) {
        stack_[stacked_++] = words[at];
      } else {
        throw Unsupported("a prebuilt function may take at most 22 integers and pointers");
      }
    }
    if (integers_.empty()) throw Unsupported("prebuilt functions need x86-64 or 64-bit Arm");
  }

  /// What it returns, if that is a pointer.
  void* call(void* function) const {
    constexpr std::make_index_sequence<integer_registers> integers;
    constexpr std::make_index_sequence<real_registers> reals;
    if (stacked_ == 0) return call(function, integers, reals, std::index_sequence<>());
    return call(function, integers, reals, std::make_index_sequence<stack_words>());
  }

 private:
#if defined(__x86_64__)
  static constexpr size_t integer_registers = 6;
#elif defined(__aarch64__)
  static constexpr size_t integer_registers = 8;
#else
  static constexpr size_t integer_registers = 0;
#endif
  static constexpr size_t real_registers = 8;
  static constexpr size_t stack_words = 22 - integer_registers;

  template <class Type, size_t>
  using Each = Type;

  template <size_t... Integer, size_t... Real, size_t... Stack>
  void* call(void* function, std::index_sequence<Integer...> /*unused*/,
             std::index_sequence<Real...> /*unused*/,
             std::index_sequence<Stack...> /*unused*/) const {
    using Full =
        void* (*)(Each<uint64_t, Integer>..., Each<double, Real>..., Each<uint64_t, Stack>...);
    return reinterpret_cast<Full>(function)(integers_[Integer]..., reals_[Real]...,
                                            stack_[Stack]...);
  }

  std::array<uint64_t, integer_registers> integers_{};
  std::array<double, real_registers> reals_{};
  std::array<uint64_t, stack_words> stack_{};
  size_t stacked_ = 0;
};

}  // namespace assay::native
