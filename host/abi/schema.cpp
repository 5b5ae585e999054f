#include "host/abi/schema.hpp"

#include <cmath>

#include <assay/error.hpp>

namespace assay::host {

FieldSpecs copy_schema(const assay_field* const* fields) {
  FieldSpecs specs;
  for (const assay_field* theirs : listed(fields)) {
    const assay_field field = whole(theirs);
    if (field.name == nullptr) throw Failed("a field of its schema has no name");
    FieldSpec& spec = specs.emplace_back();
    spec.type = field.type;
    spec.name = field.name;
    spec.always_in_id = (field.flags & ASSAY_FIELD_ALWAYS_IN_ID) != 0;
    spec.is_derived = (field.flags & ASSAY_FIELD_DERIVED) != 0;
    spec.is_optional = (field.flags & ASSAY_FIELD_OPTIONAL) != 0;
    spec.choices = copy_texts(field.choices);
    if (field.help != nullptr) spec.help = field.help;
    if (field.unit != nullptr) spec.unit = field.unit;
    if (field.fallback != nullptr) spec.fallback = field.fallback;
    if ((field.flags & ASSAY_FIELD_HAS_RANGE) != 0) {
      if (std::isfinite(field.minimum)) spec.minimum = field.minimum;
      if (std::isfinite(field.maximum)) spec.maximum = field.maximum;
    }
  }
  return specs;
}

Words copy_texts(const char* const* texts) {
  const auto list = listed(texts);
  return {list.begin(), list.end()};
}

bool is_plain_name(std::string_view name) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz0123456789_-.+";
  return !name.empty() && lower(name).find_first_not_of(letters) == std::string::npos;
}

const Words& standard_facts() {
  static const Words facts = split(
      "name vendor driver kind uuid pci pcie_gen pcie_width memory_bytes max_buffer_bytes "
      "alignment cache_bytes compute_units wave_size simds_per_unit threads parallel_copies "
      "peak_gbps peak_gflops_f32 peak_gflops_f64 peak_gflops_f16 peak_gflops_bf16 "
      "peak_gflops_tf32 peak_gflops_i8 peak_gflops_i4 peak_gflops_f8e4m3 peak_gflops_f8e5m2 "
      "peak_gflops_f4e2m1",
      ' ');
  return facts;
}

}  // namespace assay::host
