#include "knobs.hpp"

#include <algorithm>

#include <assay/error.hpp>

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

Value choices(const Value& best, std::initializer_list<Value> others) {
  Value::List all{best};
  for (const Value& other : others) {
    if (std::find(all.begin(), all.end(), other) == all.end()) all.push_back(other);
  }
  return all;
}

Value block_choices(size_t best, size_t total) {
  return choices(best, {total > best / 2 ? best / 2 : best, total > best ? 2 * best : best,
                        std::min(best, (total + 2) / 3)});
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

}  // namespace assay::tuned
