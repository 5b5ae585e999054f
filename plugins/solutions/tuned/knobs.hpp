// Offering knobs and reading them back.
#pragma once

#include <initializer_list>

#include <assay/value.hpp>

#include "kernels/cpu/isa.hpp"
#include "kernels/cpu/partition.hpp"

namespace assay::tuned {

/// The values of the knob `isa`: what this processor runs, the best first.
Value isa_choices();
cpu::Isa chosen_isa(const Value& knobs);

/// `best`, and then those of `others` that differ from it.
Value choices(const Value& best, std::initializer_list<Value> others);

/// Sizes for the blocks that `total` is cut into: `best`, half and twice that where they would
/// differ from it, and for a small problem a third of the total.
Value block_choices(size_t best, size_t total);

/// A knob that is a count from 1 to 2^20. Throws Invalid otherwise.
size_t chosen_size(const Value& knobs, const char* name);
/// The knobs `mc`, `nc` and `kc`.
cpu::Blocking chosen_blocking(const Value& knobs);

}  // namespace assay::tuned
