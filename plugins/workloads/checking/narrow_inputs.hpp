// Random inputs in the types that `fill_random` does not make: those of 8 and 4 bits, and i32.
#pragma once

#include <array>
#include <functional>

#include <assay/random.hpp>

namespace assay {

/// Up to 256 values of a one-byte type. A table is far quicker than a conversion for each element.
class CodeTable {
 public:
  /// Of `value(0)` to `value(255)`, rounded to the type.
  CodeTable(assay_dtype dtype, const std::function<double(uint8_t)>& value);

  /// Each of the type's finite codes, about equally often.
  static CodeTable every_code(assay_dtype dtype);

  /// Draws each element from the table.
  void fill(const assay_elements& into, uint64_t seed) const;
  /// Replaces each byte of the run with the table's entry for it.
  void look_up(const assay_elements& run) const;

 private:
  std::array<uint8_t, 256> codes_{};
};

/// As `fill_random`, in any signed type. Every one of them holds the whole numbers up to 4.
void fill_whole(const assay_elements& into, assay_dtype dtype, uint64_t seed, Integers shape);

}  // namespace assay
