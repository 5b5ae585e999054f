#include "narrow_inputs.hpp"

#include <cmath>
#include <map>
#include <span>

namespace assay {

CodeTable::CodeTable(assay_dtype dtype, const std::function<double(uint8_t)>& value) {
  std::array<double, 256> values{};
  for (size_t at = 0; at < values.size(); ++at) values[at] = value(static_cast<uint8_t>(at));
  encode(dtype, values, codes_.data());
}

CodeTable CodeTable::every_code(assay_dtype dtype) {
  return {dtype, [dtype](uint8_t code) {
            double value = 0;
            decode(dtype, &code, {&value, 1});
            return std::isfinite(value) ? value : 1;
          }};
}

void CodeTable::fill(const assay_elements& into, uint64_t seed) const {
  Random(seed, into.tensor)
      .generate(into.first, into.count, static_cast<uint8_t*>(into.data),
                [](uint32_t word) { return static_cast<uint8_t>(word >> 24U); });
  look_up(into);
}

void CodeTable::look_up(const assay_elements& run) const {
  for (uint8_t& code : std::span(static_cast<uint8_t*>(run.data), run.count)) code = codes_[code];
}

void fill_whole(const assay_elements& into, assay_dtype dtype, uint64_t seed, Integers shape) {
  const auto generate = [&]<class Stored>(Stored) {
    Random(seed, into.tensor)
        .generate(into.first, into.count, static_cast<Stored*>(into.data),
                  [shape](uint32_t word) { return shape(word, Stored{}); });
  };
  if (dtype == ASSAY_I32) return generate(int32_t{});
  if (!is_narrow(dtype)) return fill_random(into, dtype, seed, shape);
  generate(int8_t{});
  if (dtype == ASSAY_I8) return;
  static const auto tables = [] {
    std::map<assay_dtype, CodeTable> each;
    for (const assay_dtype type :
         {ASSAY_I4, ASSAY_F8E4M3, ASSAY_F8E5M2, ASSAY_F8E8M0, ASSAY_F4E2M1})
      each.emplace(type, CodeTable(type, [](uint8_t byte) { return static_cast<int8_t>(byte); }));
    return each;
  }();
  tables.at(dtype).look_up(into);
}

}  // namespace assay
