// The micro-kernel of every unit that adds the dot product of two words to each lane of a vector.
// It is f32's: 6 rows by 2 vectors, or by 4 where there are 32 registers.
//
// Include it inside a namespace that has `vector_bytes` and `registers`, once for each size of
// vector. `Dot` is one instruction, with the members `dtype`, `word_steps`, `offsets_b`, and
//
//   static void add(Words& sums, const Words& a, const Words& b);
//   static constexpr size_t chains;  // The independent sums that keep it busy.

using Words = uint32_t __attribute__((vector_size(vector_bytes)));
using Floats = float __attribute__((vector_size(vector_bytes)));
using StoredWords = uint32_t __attribute__((vector_size(vector_bytes), may_alias, aligned(1)));
using StoredWord = uint32_t __attribute__((may_alias, aligned(1)));

inline constexpr size_t word_lanes = vector_bytes / 4;
inline constexpr size_t panel_vectors = registers / 8;
inline constexpr size_t panel_words = panel_vectors * word_lanes;

inline const StoredWords& words_at(const float* at) {
  return *reinterpret_cast<const StoredWords*>(at);
}
inline StoredWords& words_at(float* at) { return *reinterpret_cast<StoredWords*>(at); }
inline uint32_t word_at(const float* at) { return *reinterpret_cast<const StoredWord*>(at); }

/// What a row's sums start from, so that the 128 which was added to b drops out.
template <class Dot>
uint32_t start_of(const float* row, size_t words) {
  if constexpr (!Dot::offsets_b) return 0;
  const Words offsets = Words{} + 0x80808080U;
  Words sums{};
  size_t at = 0;
  for (; at + word_lanes <= words; at += word_lanes)
    Dot::add(sums, Words(words_at(row + at)), offsets);
  Words last{};
  std::memcpy(&last, row + at, (words - at) * sizeof(float));
  Dot::add(sums, last, offsets);
  uint32_t start = 0;
  for (size_t lane = 0; lane < word_lanes; ++lane) start -= sums[lane];
  return start;
}

/// The rows of a strip. One of odd height repeats its last.
struct DotRows {
  size_t count;
  size_t words;
  std::array<const float*, tile_rows> a;
  std::array<uint32_t, tile_rows> starts;
};

template <class Dot, size_t Height, size_t Width>
[[gnu::noinline]] void dot_tile(const DotRows& rows, const float* panel, Rows<float> sums,
                                bool accumulate) {
  Words tile[Height][Width];
#pragma GCC unroll 6
  for (size_t i = 0; i < Height; ++i) {
#pragma GCC unroll 4
    for (size_t j = 0; j < Width; ++j) {
      __builtin_prefetch(sums[i] + j * word_lanes);
      tile[i][j] = Words{} + (Dot::offsets_b ? rows.starts[i] : 0);
    }
  }

#pragma GCC unroll 2
  for (size_t k = 0; k < rows.words; ++k, panel += panel_words) {
    Words b[Width];
#pragma GCC unroll 4
    for (size_t j = 0; j < Width; ++j) b[j] = words_at(panel + j * word_lanes);
#pragma GCC unroll 6
    for (size_t i = 0; i < Height; ++i) {
      const Words a = Words{} + word_at(rows.a[i] + k);
#pragma GCC unroll 4
      for (size_t j = 0; j < Width; ++j) Dot::add(tile[i][j], a, b[j]);
    }
  }

#pragma GCC unroll 6
  for (size_t i = 0; i < Height; ++i) {
    if (i + 1 == Height && rows.count < Height) break;
#pragma GCC unroll 4
    for (size_t j = 0; j < Width; ++j) {
      StoredWords& to = words_at(sums[i] + j * word_lanes);
      if (!accumulate) {
        to = tile[i][j];
      } else if constexpr (Dot::dtype == ASSAY_I8) {
        to += tile[i][j];
      } else {
        to = reinterpret_cast<Words>(reinterpret_cast<Floats>(Words(to)) +
                                     reinterpret_cast<Floats>(tile[i][j]));
      }
    }
  }
}

template <class Dot, size_t Width>
auto dot_tile_for(size_t rows) {
  if (rows <= 2) return dot_tile<Dot, 2, Width>;
  return rows <= 4 ? dot_tile<Dot, 4, Width> : dot_tile<Dot, 6, Width>;
}

template <class Dot>
void multiply_by_dots(const Strip<float>& strip) {
  DotRows rows{strip.rows, strip.depth, {}, {}};
  for (size_t i = 0; i < tile_rows; ++i) {
    rows.a[i] = strip.a[std::min(i, strip.rows - 1)];
    rows.starts[i] = start_of<Dot>(rows.a[i], strip.depth);
  }
  const size_t tiles = strip.columns / panel_words;
  const size_t share = strip.prefetch_a ? strip.depth / (tiles + 1) + 1 : 0;
  for (size_t index = 0, asked = 0; index < tiles; ++index) {
    for (; asked < std::min((index + 1) * share, strip.depth); asked += 16) {
      for (size_t i = 0; i < tile_rows; ++i)
        __builtin_prefetch(strip.a[strip.rows + i] + asked, 0, 2);
    }
    dot_tile_for<Dot, panel_vectors>(strip.rows)(
        rows, strip.b[index], strip.sums.from(0, index * panel_words), strip.accumulate);
  }

  const size_t rest = strip.columns % panel_words;
  if (rest == 0) return;
  const auto tile = rest <= panel_words / 2 ? dot_tile_for<Dot, panel_vectors / 2>(strip.rows)
                                            : dot_tile_for<Dot, panel_vectors>(strip.rows);
  const Rows<float> sums = strip.sums.from(0, tiles * panel_words);
  if (rest == panel_words / 2) return tile(rows, strip.b[tiles], sums, strip.accumulate);
  through_copy<tile_rows, panel_words>(
      sums, strip.rows, rest, strip.accumulate,
      [&](Rows<float> whole) { tile(rows, strip.b[tiles], whole, strip.accumulate); });
}

/// The same vector of each of `Dot::chains` tiles is in registers, so two loads serve them all.
template <class Dot>
void add_to_tiles(const TileSums& sums, const float* from, float* to) {
  constexpr size_t side = TileSums::side;
  for (size_t at = 0; at < side * side; at += word_lanes) {
    const float* row = sums.a[at / side];
    const size_t column = at % side;
    const float* panel =
        sums.b + column / panel_words * sums.words * panel_words + column % panel_words;
    const uint32_t start = start_of<Dot>(row, sums.words) * static_cast<uint32_t>(sums.steps);
    Words chains[Dot::chains];
#pragma GCC unroll 16
    for (size_t i = 0; i < Dot::chains; ++i)
      chains[i] = words_at(from + i * side * side + at) + start;
    for (size_t turn = 0; turn < sums.steps * sums.words; ++turn) {
      const size_t k = turn & (sums.words - 1);
      const Words a = Words{} + word_at(row + k);
      const Words b = words_at(panel + k * panel_words);
#pragma GCC unroll 16
      for (Words& chain : chains) Dot::add(chain, a, b);
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < Dot::chains; ++i) words_at(to + i * side * side + at) = chains[i];
  }
}

template <class Dot>
void peak_of_dots(const TileSums& sums) {
  in_groups_of_tiles<Dot::chains>(sums, add_to_tiles<Dot>);
}

template <class Dot>
constexpr Unit dot_unit{
    "",        Isa::baseline, Dot::dtype, Dot::word_steps,       Dot::offsets_b,
    tile_rows, panel_words,   1,          multiply_by_dots<Dot>, peak_of_dots<Dot>};
