// Reading a struct whose size a plugin may have forgotten to set.
#pragma once

#include <assay/error.hpp>
#include <assay/value.hpp>

namespace assay::host {

/// As `whole`. `least_bytes` reach to the end of its last required field.
template <class Struct, class Fault = Failed>
Struct sized(const void* theirs, size_t least_bytes, const std::string& what) {
  constexpr uint64_t most_bytes = 4096;
  const uint64_t size = static_cast<const Struct*>(theirs)->size;
  if (size < least_bytes || size > most_bytes || size % sizeof size != 0) {
    throw Fault("the size of " + what + " is " + std::to_string(size) +
                ", and its sizeof in this version is " + std::to_string(sizeof(Struct)));
  }
  return whole(static_cast<const Struct*>(theirs));
}

}  // namespace assay::host
