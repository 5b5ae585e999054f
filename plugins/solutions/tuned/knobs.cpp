#include "knobs.hpp"

#include <algorithm>
#include <set>

#include <assay/error.hpp>

#include "common/tile.hpp"
#include "kernels/cpu/primitives.hpp"

namespace assay::tuned {

Value isa_choices() {
  Value::List names;
  for (const cpu::Isa isa : cpu::runnable_isas()) names.emplace_back(cpu::isa_name(isa));
  if (names.empty()) throw Unsupported("tuned needs a processor with SSSE3");
  return names;
}

cpu::Isa chosen_isa(const Value& knobs) {
  std::string known;
  for (const cpu::Isa isa : cpu::runnable_isas()) {
    if (knobs["isa"] == Value(cpu::isa_name(isa))) return isa;
    known.append(known.empty() ? "" : ", ").append(cpu::isa_name(isa));
  }
  throw Unsupported("on this processor the knob isa must be one of " + known);
}

Value block_choices(const Job& job, size_t best, size_t total) {
  std::set<size_t> others{std::min(best, (total + 2) / 3)};
  if (total > best / 2) others.insert(best / 2);
  if (total > best) others.insert(2 * best);
  if (job.is_exhaustive()) {
    for (const size_t sixteenths : {1, 2, 4, 6, 12, 24, 48, 64}) {
      const size_t size = best * sixteenths / 16;
      if (size >= 16 && size < total) others.insert(size);
    }
  }
  others.erase(best);
  Value::List all{best};
  all.insert(all.end(), others.begin(), others.end());
  return all;
}

size_t chosen_size(const Value& knobs, const char* name) {
  const Value& knob = knobs[name];
  if (!knob.is_integer() || knob.real() < 1 || knob.real() > 0x1p20) {
    throw Invalid(std::string("the knob ") + name + " must be an integer from 1 to 2^20");
  }
  return knob.count();
}

cpu::Blocking chosen_blocking(const Value& knobs) {
  return {chosen_size(knobs, "mc"), chosen_size(knobs, "nc"), chosen_size(knobs, "kc")};
}

Value register_tile(const cpu::Shape& shape, cpu::Isa isa, assay_dtype sum_dtype) {
  const size_t columns = sum_dtype == ASSAY_F64 ? cpu::primitives_for<double>(isa).tile_columns
                                                : cpu::primitives_for<float>(isa).tile_columns;
  return Tile{.extent = {shape.m, shape.n},
              .size = {cpu::tile_rows, columns},
              .batch = shape.batch,
              .threads = 1}
      .described();
}

}  // namespace assay::tuned
