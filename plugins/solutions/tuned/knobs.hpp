// Offering knobs and reading them back.
#pragma once

#include <assay/job.hpp>

#include "common/knobs.hpp"
#include "kernels/cpu/packer.hpp"

namespace assay::tuned {

/// The values of the knob `isa`: what this processor runs, the best first.
Value isa_choices();
cpu::Isa chosen_isa(const Value& knobs);
/// The same for a product, with the units that can do it first.
Value isa_choices(const std::vector<cpu::Unit>& units);
cpu::Arithmetic chosen_arithmetic(const Value& knobs, const std::vector<cpu::Unit>& units);

/// Sizes for the blocks that `total` is cut into: `best`, half and twice that where they would
/// differ from it, and for a small problem a third of the total. A search gets more, from a
/// sixteenth of `best` to four times it. Those after the first ascend.
Value block_choices(const Job& job, size_t best, size_t total);
/// The same for a method whose best size is not the `usual` one. A search gets that one's sizes
/// too.
Value block_choices(const Job& job, size_t best, size_t total, size_t usual);

/// A knob that is a count from 1 to 2^20. Throws Invalid otherwise.
size_t chosen_size(const Value& knobs, const char* name);
/// The knobs `mc`, `nc` and `kc`.
cpu::Blocking chosen_blocking(const Value& knobs);

/// The detail `tile`: the sums that a thread keeps in registers.
Value register_tile(const cpu::Shape& shape, const cpu::Arithmetic& arithmetic,
                    assay_dtype sum_dtype);

}  // namespace assay::tuned
