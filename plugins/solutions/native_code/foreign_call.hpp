// A call of a function in a prebuilt library, for which no trampoline has been compiled.
#pragma once

#include <cstdint>
#include <vector>

#include <ffi.h>

#include "arguments.hpp"

namespace assay::native {

class ForeignCall {
 public:
  /// `words` has an address or a scalar's bits for each of the call's arguments.
  ForeignCall(void* function, const Call& call, std::vector<uint64_t> words);
  ForeignCall(const ForeignCall&) = delete;
  ForeignCall& operator=(const ForeignCall&) = delete;

  /// Returns the pointer that the function gave, if its Call asks for that.
  void* operator()();

 private:
  void* function_;
  std::vector<uint64_t> words_;
  std::vector<void*> values_;  ///< The address of each word.
  std::vector<ffi_type*> types_;
  ffi_cif interface_{};
};

}  // namespace assay::native
