#include "knobs.hpp"

#include <algorithm>
#include <set>

#include <assay/error.hpp>

#include "common/tile.hpp"
#include "kernels/cpu/micro_kernel.hpp"

namespace assay::tuned {

Value isa_choices(const std::vector<cpu::Unit>& units) {
  Value::List names;
  for (const cpu::Unit& unit : units) names.emplace_back(unit.name);
  for (const cpu::Isa isa : cpu::runnable_isas()) {
    const Value name(cpu::isa_name(isa));
    if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
  }
  if (names.empty()) throw Unsupported("tuned needs a processor with SSSE3");
  return names;
}

cpu::Arithmetic chosen_arithmetic(const Value& knobs, const std::vector<cpu::Unit>& units) {
  for (const cpu::Unit& unit : units) {
    if (knobs["isa"] == Value(unit.name)) return {unit.isa, unit};
  }
  for (const cpu::Isa isa : cpu::runnable_isas()) {
    if (knobs["isa"] == Value(cpu::isa_name(isa))) return {isa};
  }
  std::string known;
  const Value choices = isa_choices(units);
  for (const Value& name : choices.list())
    known.append(known.empty() ? "" : ", ").append(name.text());
  throw Unsupported("on this processor the knob isa must be one of " + known);
}

Value isa_choices() { return isa_choices({}); }
cpu::Isa chosen_isa(const Value& knobs) { return chosen_arithmetic(knobs, {}).isa; }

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

Value block_choices(const Job& job, size_t best, size_t total, size_t usual) {
  std::set<size_t> others;
  for (const size_t size : {best, job.is_exhaustive() ? usual : best}) {
    const Value choices = block_choices(job, size, total);
    for (const Value& choice : choices.list()) others.insert(choice.count());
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

Value register_tile(const cpu::Shape& shape, const cpu::Arithmetic& arithmetic,
                    assay_dtype sum_dtype) {
  const cpu::MicroKernel<float> kernel(arithmetic);
  const size_t columns = sum_dtype == ASSAY_F64 ? kernel.columns / 2 : kernel.columns;
  return Tile{.extent = {shape.m, shape.n},
              .size = {kernel.rows, columns},
              .batch = shape.batch,
              .threads = 1}
      .described();
}

}  // namespace assay::tuned
