// The instructions that multiply integers or 16-bit floats without making f32 of them first.
//
// All of them take two or four steps along k from each 32-bit *word* of a and b. Counted in words,
// their products are laid out as f32's are, so they share its loop nest, and `float` carries the
// bits of a word or of an i32 sum.
#pragma once

#include <optional>
#include <vector>

#include "kernels/cpu/primitives.hpp"

namespace assay::cpu {

/// Tiles of 16 by 16 sums, to each of which the product of a and b is added `steps` times.
struct TileSums {
  static constexpr size_t side = 16;

  const float* starts;
  float* ends;
  size_t tiles;
  size_t steps;
  size_t words;  ///< The depth: 16 or 32.
  Rows<const float> a;
  const float* b;  ///< In panels.
};

struct Unit {
  const char* name;   ///< As the knob `isa` spells it.
  Isa isa;            ///< For all else that a product does.
  assay_dtype dtype;  ///< i8, bf16 or f16.
  size_t word_steps;  ///< 4 or 2. With 2, an i8 is widened to 16 bits.
  bool offsets_b;     ///< Whether it takes b + 128, as unsigned.
  size_t tile_rows;
  size_t tile_columns;
  /// The depth is padded to a multiple of this many words. Above 1, a must be packed, in room for
  /// whole tiles.
  size_t word_grain;

  void (*multiply)(const Strip<float>& strip);
  /// As fast as one thread can drive the unit. It may be null.
  void (*peak)(const TileSums& sums);
  /// If it has them, a thread calls these before and after it calls `multiply`.
  void (*configure)() = nullptr;
  void (*release)() = nullptr;
};

/// Lets a thread multiply with the unit, if there is one. It lasts for one operation: configuring
/// is slow, and a library in the same process may configure the unit otherwise in between.
class ConfiguredUnit {
 public:
  explicit ConfiguredUnit(const std::optional<Unit>& unit)
      : release_(unit ? unit->release : nullptr) {
    if (release_ != nullptr) unit->configure();
  }
  ConfiguredUnit(const ConfiguredUnit&) = delete;
  ConfiguredUnit& operator=(const ConfiguredUnit&) = delete;
  ~ConfiguredUnit() {
    if (release_ != nullptr) release_();
  }

 private:
  void (*release_)();
};

/// Those that this process may use for `dtype`, the fastest first. Each runnable instruction set
/// has one for i8, of its own name.
std::vector<Unit> units_for(assay_dtype dtype);

}  // namespace assay::cpu
