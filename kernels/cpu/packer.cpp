// An operand goes a piece at a time through the steps that it needs: to f32 with its scales, to the
// unit's type, into words, and turned. A piece stays in L1 or L2 between them.
#include "kernels/cpu/packer.hpp"

#include <cstring>

namespace assay::cpu {
namespace {

/// Calls `body(lines, steps)` on pieces of at most `group` lines, in the order of memory.
template <class Body>
void for_each_piece(const Operand& from, Range lines, Range steps, size_t group, const Body& body) {
  const bool by_line = from.values.column_step == 1;
  const Range outer = by_line ? lines : steps;
  const Range inner = by_line ? steps : lines;
  const size_t down = by_line ? group : 16;
  const size_t along = by_line ? piece_steps : group;
  for (size_t i = outer.first; i < outer.end(); i += down) {
    for (size_t j = inner.first; j < inner.end(); j += along) {
      const Range rows = outer.piece(i, down);
      const Range columns = inner.piece(j, along);
      body(by_line ? rows : columns, by_line ? columns : rows);
    }
  }
}

/// A row of `to` for each line. `flip` is xored into every value.
template <class Stored, class Lane>
void words_along(const Matrix& piece, size_t lines, size_t steps, Lane flip, Rows<float> to) {
  for (size_t i = 0; i < lines; ++i) {
    const Stored* __restrict from = piece.as<Stored>() + i * piece.row_step;
    Lane* __restrict lanes = reinterpret_cast<Lane*>(to[i]);
    for (size_t k = 0; k < steps; k += 64 / sizeof(Stored)) {
      __builtin_prefetch(from + 16 * piece.row_step + k, 0, 2);
    }
    for (size_t k = 0; k < steps; ++k) lanes[k] = static_cast<Lane>(from[k] ^ flip);
    for (size_t k = steps; k * sizeof(Lane) % 4 != 0; ++k) lanes[k] = 0;
  }
}

/// A row of `to` for each word, from an operand whose lines lie side by side.
template <class Stored, class Lane>
void words_across(const Matrix& piece, size_t lines, size_t steps, Lane flip, Rows<float> to) {
  constexpr size_t word_steps = 4 / sizeof(Lane);
  static constexpr std::array<Stored, piece_lines> zeros{};
  for (size_t k = 0; k < steps; k += word_steps) {
    std::array<const Stored*, word_steps> rows{};
    for (size_t i = 0; i < word_steps; ++i) {
      rows[i] = k + i < steps ? piece.as<Stored>() + (k + i) * piece.column_step : zeros.data();
      __builtin_prefetch(rows[i] + 16 * piece.column_step, 0, 2);
    }
    Lane* __restrict lanes = reinterpret_cast<Lane*>(to[k / word_steps]);
    for (size_t j = 0; j < lines; ++j) {
      for (size_t i = 0; i < word_steps; ++i) {
        lanes[j * word_steps + i] = static_cast<Lane>(rows[i][j] ^ flip);
      }
    }
  }
}

template <class Stored, class Lane>
void make_words(const Matrix& piece, size_t lines, size_t steps, Lane flip, Rows<float> to) {
  const auto make = piece.column_step == 1 ? words_along<Stored, Lane> : words_across<Stored, Lane>;
  make(piece, lines, steps, flip, to);
}

}  // namespace

Packer::Packer(const Arithmetic& arithmetic)
    : unit_(arithmetic.unit),
      primitives_(primitives_for<float>(arithmetic.isa)),
      decoders_(decoders_for(arithmetic.isa)) {}

void Packer::pack_rows(const Operand& from, Range lines, Range steps, Rows<float> to) const {
  if (!unit_ && !is_narrow(from.values.dtype)) {
    return primitives_.read(from.from(lines.first, steps.first), lines.count, steps.count, to);
  }
  for_each_piece(from, lines, steps, 16, [&](Range some, Range run) {
    const size_t word = (run.first - steps.first) / word_steps();
    put(from, some, run, {to.from(some.first - lines.first, word), false});
  });
  const size_t filled = ceil_div(steps.count, word_steps());
  const size_t padding = words(steps.count) - filled;
  for (size_t i = 0; padding > 0 && i < lines.count; ++i) {
    std::memset(to[i] + filled, 0, padding * sizeof(float));
  }
}

void Packer::pack_panels(const Operand& from, Range lines, Range steps, size_t width,
                         float* to) const {
  const size_t depth = words(steps.count);
  const size_t filled = ceil_div(steps.count, word_steps());
  for (size_t line = 0; line < lines.count; line += width) {
    const size_t first = line + width <= lines.count ? filled : 0;
    std::memset(to + line * depth + first * width, 0, (depth - first) * width * sizeof(float));
  }
  for_each_piece(from, lines, steps, width, [&](Range some, Range run) {
    const size_t word = (run.first - steps.first) / word_steps();
    put(from, some, run, {{to + (some.first - lines.first) * depth + word * width, width}, true});
  });
}

void Packer::put(const Operand& from, Range lines, Range steps, const Target& to) const {
  const Matrix piece = from.from(lines.first, steps.first);
  alignas(64) std::byte narrow[piece_lines * piece_steps * 2];
  if (unit_ && (piece.dtype == unit_->dtype || unit_->dtype == ASSAY_I8)) {
    return put_words(decoders_.widen(piece, lines.count, steps.count, narrow), lines.count,
                     steps.count, to);
  }

  const bool by_line = piece.column_step == 1;
  if (!unit_ && by_line != to.is_b) return decoders_.dequantise(from, lines, steps, to.rows);
  alignas(64) float floats[piece_lines * (piece_steps + 16)];
  const Rows<float> wide{floats, by_line ? piece_steps + 16 : piece_lines};
  decoders_.dequantise(from, lines, steps, wide);
  if (!unit_) return put_turned({wide.first, wide.step}, lines.count, steps.count, to);

  const Epilogue round{.d = {narrow, unit_->dtype, by_line ? piece_steps : piece_lines}};
  for (size_t i = 0; i < (by_line ? lines : steps).count; ++i) {
    primitives_.finish(round, i, 0, (by_line ? steps : lines).count, wide[i]);
  }
  put_words(by_line ? round.d : round.d.transposed(), lines.count, steps.count, to);
}

void Packer::put_words(const Matrix& piece, size_t lines, size_t steps, const Target& to) const {
  const bool by_line = piece.column_step == 1;
  const bool turns = by_line == to.is_b;
  const bool offsets = to.is_b && unit_->offsets_b;
  const size_t per_word = unit_->word_steps;
  const bool is_words = per_word * dtype_bytes(piece.dtype) == 4 && by_line && !offsets &&
                        steps % per_word == 0 && piece.row_step % per_word == 0 &&
                        reinterpret_cast<uintptr_t>(piece.data) % 4 == 0;
  if (turns && is_words) {
    return put_turned({piece.as<float>(), piece.row_step / per_word}, lines, steps / per_word, to);
  }

  alignas(64) float room[piece_lines * (piece_steps / 2 + 16)];
  const Rows<float> words = turns ? Rows<float>{room, piece_steps / 2 + 16} : to.rows;
  if (piece.dtype != ASSAY_I8) {
    make_words<uint16_t, uint16_t>(piece, lines, steps, 0, words);
  } else if (per_word == 2) {
    make_words<int8_t, int16_t>(piece, lines, steps, 0, words);
  } else {
    make_words<uint8_t, uint8_t>(piece, lines, steps, offsets ? 0x80 : 0, words);
  }
  if (turns) put_turned({words.first, words.step}, lines, ceil_div(steps, per_word), to);
}

/// Moving floats keeps their bits, so f32's transposition serves for all words.
void Packer::put_turned(Rows<const float> words, size_t lines, size_t count,
                        const Target& to) const {
  auto* first = reinterpret_cast<std::byte*>(const_cast<float*>(words.first));
  primitives_.read({first, ASSAY_F32, 1, words.step}, to.is_b ? count : lines,
                   to.is_b ? lines : count, to.rows);
}

}  // namespace assay::cpu
