// Copying an operand into the words that a micro-kernel reads, if that takes more than widening
// floats: the operand is quantised, or the micro-kernel is a unit's.
#pragma once

#include <optional>

#include <assay/tensor.hpp>

#include "kernels/cpu/decoders.hpp"
#include "kernels/cpu/units/unit.hpp"

namespace assay::cpu {

/// What multiplies: a unit, or else the floats of an instruction set.
struct Arithmetic {
  Isa isa;
  std::optional<Unit> unit{};
};

class Packer {
 public:
  explicit Packer(const Arithmetic& arithmetic);

  size_t word_steps() const { return unit_ ? unit_->word_steps : 1; }
  /// With the padding, which is zeros.
  size_t words(size_t steps) const {
    if (!unit_) return steps;
    return round_up(ceil_div(steps, unit_->word_steps), unit_->word_grain);
  }

  /// As a: a row of words for each line.
  void pack_rows(const Operand& from, Range lines, Range steps, Rows<float> to) const;
  /// As b: panels of words × `width`, back to back. Zeros fill the last.
  void pack_panels(const Operand& from, Range lines, Range steps, size_t width, float* to) const;

 private:
  /// Where a piece goes. A row is a line for a, and for b one word of all the lines.
  struct Target {
    Rows<float> rows;
    bool is_b;
  };

  void put(const Operand& from, Range lines, Range steps, const Target& to) const;
  void put_words(const Matrix& piece, size_t lines, size_t steps, const Target& to) const;
  void put_turned(Rows<const float> words, size_t lines, size_t count, const Target& to) const;

  std::optional<Unit> unit_;
  Primitives<float> primitives_;
  Decoders decoders_;
};

}  // namespace assay::cpu
