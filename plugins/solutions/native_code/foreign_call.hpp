// A call of a function in a prebuilt library, for which no trampoline has been compiled.
#pragma once

#include <cstdint>
#include <vector>

#include "trampoline.hpp"

namespace assay::native {

/// `words` has an address or a scalar's bits for each of the call's arguments. It is replaced by
/// the words that the trampoline takes. Throws Failed if there are over 64 arguments.
Trampoline foreign_trampoline(void* function, const Call& call, std::vector<uint64_t>& words);

}  // namespace assay::native
