// A chunk is 2 or 4 vectors of weights, shuffled so that all the weights in a 32-bit lane have one
// scale. Their products with each digit add up in 16 bits: 16 of them, of at most 12 × 128. Weights
// are made unsigned by an offset, whose products the sums start below zero by, modulo 2^16.
#include "kernels/cpu/nibble_dots.hpp"

#include <assay/tensor.hpp>

#include "kernels/cpu/decoders.hpp"

#ifdef __x86_64__
#include <hwy/base.h>
#include <immintrin.h>
#endif

namespace assay::cpu {
namespace {

constexpr size_t chunk_vectors(size_t run) { return run == 32 ? 4 : 2; }
constexpr size_t chunk_steps(size_t run) { return 64 * chunk_vectors(run); }

/// The step within a chunk of the first weight in a lane, after the shuffles.
constexpr size_t first_step(size_t run, size_t vector, size_t lane) {
  const size_t half = lane / 4;
  if (run == 32) return 32 * (lane % 4 * 2 + half) + 8 * vector;
  if (run == 16) return 64 * (lane % 4 / 2) + 32 * half + 16 * (lane % 2) + 8 * vector;
  return 64 * vector + 8 * lane;
}

/// A split chunk has the lanes' powers of two. Then, for each digit, it has the start of the sums,
/// and for each vector of weights the digits for its low nibbles and for its high ones.
constexpr size_t digit_vectors(size_t run) { return 1 + 2 * chunk_vectors(run); }
constexpr size_t split_vectors(size_t run, size_t digits) {
  return 1 + digits * digit_vectors(run);
}

struct Residual {
  const float* weights;  ///< For each byte, the weight in the nibble of this step.
  size_t byte;
  size_t block;
  float value;
};

/// The residuals follow it, and then the chunks.
struct alignas(64) RowHeader {
  size_t digits;
  size_t residuals;
};

constexpr size_t chunks_offset(size_t most_residuals) {
  return sizeof(RowHeader) + (most_residuals * sizeof(Residual) + 63) / 64 * 64;
}

}  // namespace

size_t NibbleDots::row_bytes() const {
  if (depth_ == 0) return 0;
  return chunks_offset(most_residuals()) +
         round_up(chunks_.size() * split_vectors(run_, 4) * 32, 64);
}

#ifdef __x86_64__

NibbleDots::NibbleDots(const Operand& b, size_t k, Isa isa)
    : dtype_(b.values.dtype), block_(b.block) {
  if (!b.has_nibbles() || isa == Isa::baseline || block_ % 16 != 0) return;
  run_ = block_ % 128 == 0 ? 128 : block_ % 32 == 0 ? 32 : 16;
  depth_ = k - k % chunk_steps(run_);
  if (block_ == 0) block_ = k;
  for (size_t at = 0; at < 512; ++at)
    weights_.push_back(nibble_values(dtype_)[at >> at / 256 * 4 & 15U]);
  for (size_t step = 0; step < depth_; step += chunk_steps(run_)) {
    ChunkScales& chunk = chunks_.emplace_back(ChunkScales{{}, step / block_});
    for (size_t lane = 0; lane < 8; ++lane) {
      chunk.after_first[lane] =
          static_cast<int32_t>((step + first_step(run_, 0, lane)) / block_ - chunk.first);
    }
  }
}

HWY_PUSH_ATTRIBUTES("avx2,fma")

struct NibbleDots::Kernels {
  using Lines = std::array<const std::byte*, dot_lines>;

  static constexpr char offset_of(assay_dtype dtype) { return dtype == ASSAY_I4X2 ? 8 : 12; }

  /// The exponent field of a power of two that is above each lane's values by a margin, which
  /// keeps the top digit below 128. It is at least 40, so that all the powers are normal.
  static __m256i exponents_above(const __m256* values, size_t count) {
    __m256i largest = _mm256_set1_epi32(40 << 23);
    for (size_t at = 0; at < count; ++at) {
      const __m256i bits = _mm256_castps_si256(values[at]);
      largest = _mm256_max_epi32(largest, _mm256_and_si256(bits, _mm256_set1_epi32(INT32_MAX)));
    }
    const __m256i raised = _mm256_add_epi32(largest, _mm256_set1_epi32(1 << 17));
    return _mm256_add_epi32(_mm256_srli_epi32(raised, 23), _mm256_set1_epi32(1));
  }

  /// Replaces `values` by their residuals.
  static bool split_chunk(const NibbleDots& dots, __m256* values, size_t digits, __m256i* to) {
    const size_t count = 8 * chunk_vectors(dots.run_);
    const __m256i above = exponents_above(values, count);
    if (_mm256_movemask_epi8(_mm256_cmpgt_epi32(above, _mm256_set1_epi32(254))) != 0) return false;
    const __m256i unit =
        _mm256_sub_epi32(above, _mm256_set1_epi32(static_cast<int>(8 * digits - 1)));
    const __m256 down = _mm256_castsi256_ps(_mm256_slli_epi32(unit, 23));
    const __m256 up =
        _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_sub_epi32(_mm256_set1_epi32(254), unit), 23));
    to[0] = _mm256_castps_si256(down);

    // With 128 added to each byte and then taken off it alone, the bytes are signed digits.
    const __m256i middles = _mm256_set1_epi8(-128);
    __m256i bytes[32];
    for (size_t at = 0; at < count; ++at) {
      const __m256i whole = _mm256_cvtps_epi32(values[at] * up);
      values[at] = _mm256_fnmadd_ps(_mm256_cvtepi32_ps(whole), down, values[at]);
      bytes[at] = _mm256_add_epi32(whole, middles) ^ middles;
    }
    for (size_t digit = 0; digit < digits; ++digit) {
      __m256i* planes = to + 1 + digit * digit_vectors(dots.run_);
      __m256i start = _mm256_setzero_si256();
      for (size_t plane = 0; plane < count / 4; ++plane) {
        __m256i packed = _mm256_setzero_si256();
#pragma GCC unroll 4
        for (size_t byte = 0; byte < 4; ++byte) {
          const __m256i all = bytes[plane / 2 * 8 + plane % 2 + 2 * (3 - byte)];
          packed = _mm256_slli_epi32(packed, 8) |
                   (_mm256_srli_epi32(all, static_cast<int>(8 * digit)) & _mm256_set1_epi32(0xff));
        }
        planes[1 + plane] = packed;
        start = _mm256_sub_epi16(
            start, _mm256_maddubs_epi16(_mm256_set1_epi8(offset_of(dots.dtype_)), packed));
      }
      planes[0] = start;
    }
    return true;
  }

  static bool split(const NibbleDots& dots, const float* a, size_t digits, std::byte* row) {
    const size_t run = dots.run_;
    auto* residuals = reinterpret_cast<Residual*>(row + sizeof(RowHeader));
    auto* to = reinterpret_cast<__m256i*>(row + chunks_offset(dots.most_residuals()));
    std::array<int32_t, 8> lane_steps{};
    for (size_t lane = 0; lane < 8; ++lane)
      lane_steps[lane] = static_cast<int32_t>(first_step(run, 0, lane));
    const __m256i lanes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(lane_steps.data()));
    const size_t count = 8 * chunk_vectors(run);

    size_t found = 0;
    for (size_t first = 0; first < dots.depth_;
         first += 8 * count, to += split_vectors(run, digits)) {
      __m256 values[32];
      for (size_t at = 0; at < count; ++at) {
        values[at] = _mm256_i32gather_ps(a + first + first_step(run, at / 8, 0) + at % 8, lanes, 4);
      }
      if (!split_chunk(dots, values, digits, to)) return false;
      for (size_t at = 0; at < count; ++at) {
        int left = _mm256_movemask_ps(_mm256_cmp_ps(values[at], _mm256_setzero_ps(), _CMP_NEQ_UQ));
        for (; left != 0; left &= left - 1) {
          if (found == dots.most_residuals()) return false;
          const auto lane = static_cast<size_t>(__builtin_ctz(static_cast<unsigned>(left)));
          const size_t step = first + first_step(run, at / 8, lane) + at % 8;
          residuals[found++] = {&dots.weights_[step % 2 * 256], step / 2, step / dots.block_,
                                values[at][lane]};
        }
      }
    }
    *reinterpret_cast<RowHeader*>(row) = {digits, found};
    return true;
  }

  template <size_t Run>
  [[gnu::always_inline]] static void load_chunk(const std::byte* from, __m256i* codes) {
    const auto load = [](const std::byte* at) { return reinterpret_cast<const __m256i*>(at); };
    constexpr size_t vectors = chunk_vectors(Run);
#pragma GCC unroll 4
    for (size_t at = 0; at < vectors; ++at) codes[at] = _mm256_loadu_si256(load(from + 32 * at));
#pragma GCC unroll 2
    for (size_t at = 0; at < vectors; at += 2) __builtin_prefetch(from + 32 * at + 2048);
    if constexpr (Run == 16) {
      const __m256 one = _mm256_castsi256_ps(codes[0]);
      const __m256 other = _mm256_castsi256_ps(codes[1]);
      codes[0] = _mm256_castps_si256(_mm256_shuffle_ps(one, other, 0x88));
      codes[1] = _mm256_castps_si256(_mm256_shuffle_ps(one, other, 0xdd));
    } else if constexpr (Run == 32) {
      const __m256i mixed[] = {
          _mm256_unpacklo_epi32(codes[0], codes[1]), _mm256_unpacklo_epi32(codes[2], codes[3]),
          _mm256_unpackhi_epi32(codes[0], codes[1]), _mm256_unpackhi_epi32(codes[2], codes[3])};
      codes[0] = _mm256_unpacklo_epi64(mixed[0], mixed[1]);
      codes[1] = _mm256_unpackhi_epi64(mixed[0], mixed[1]);
      codes[2] = _mm256_unpacklo_epi64(mixed[2], mixed[3]);
      codes[3] = _mm256_unpackhi_epi64(mixed[2], mixed[3]);
    }
  }

  /// Adds the products of one vector of weights to the sums of each digit.
  template <bool IsInteger, size_t Run, size_t Digits>
  [[gnu::always_inline]] static void add_vector(__m256i codes, const __m256i* planes, __m256i table,
                                                __m256i* sums) {
    if constexpr (IsInteger) codes ^= table;
#pragma GCC unroll 2
    for (size_t nibble = 0; nibble < 2; ++nibble) {
      __m256i weights = (nibble == 0 ? codes : _mm256_srli_epi16(codes, 4)) & _mm256_set1_epi8(15);
      if constexpr (!IsInteger) weights = _mm256_shuffle_epi8(table, weights);
#pragma GCC unroll 4
      for (size_t digit = 0; digit < Digits; ++digit) {
        const __m256i digits = planes[digit * digit_vectors(Run) + nibble];
        sums[digit] = _mm256_add_epi16(sums[digit], _mm256_maddubs_epi16(weights, digits));
        asm("" : "+x"(sums[digit]));  // Or the compiler makes all the products first, and spills.
      }
    }
  }

  /// The dot products of a chunk's lanes, in units of their powers of two.
  template <size_t Digits>
  [[gnu::always_inline]] static __m256 joined(const __m256i* sums) {
    __m256 pairs[2];
#pragma GCC unroll 2
    for (size_t digit = 0; digit < Digits; digit += 2) {
      __m256i pair = _mm256_madd_epi16(sums[digit], _mm256_set1_epi16(1));
      if (digit + 1 < Digits) {
        pair = _mm256_add_epi32(pair, _mm256_madd_epi16(sums[digit + 1], _mm256_set1_epi16(256)));
      }
      pairs[digit / 2] = _mm256_cvtepi32_ps(pair);
    }
    if constexpr (Digits > 2) return _mm256_fmadd_ps(pairs[1], _mm256_set1_ps(0x1p16F), pairs[0]);
    return pairs[0];
  }

  template <bool IsInteger, size_t Run, size_t Digits>
  static void multiply(const NibbleDots& dots, const __m256i* split, const Lines& lines,
                       const LineScales& scales, float* totals) {
    const auto* values = reinterpret_cast<const __m128i*>(nibble_values(dots.dtype_).data());
    const __m256i table =
        IsInteger ? _mm256_set1_epi8(static_cast<char>(0x88))
                  : _mm256_add_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128(values)),
                                    _mm256_set1_epi8(offset_of(ASSAY_F4E2M1X2)));
    constexpr size_t vectors = chunk_vectors(Run);
    __m256 sums[dot_lines] = {};
    size_t at = 0;
    for (const ChunkScales& chunk : dots.chunks_) {
#pragma GCC unroll 2
      for (size_t pair = 0; pair < dot_lines; pair += 2) {
        asm("" : "+r"(split));  // Two lines share the loads of the digits. Four would spill them.
        __m256i codes[2][vectors];
        __m256i wholes[2][Digits];
#pragma GCC unroll 2
        for (size_t j = 0; j < 2; ++j) {
          load_chunk<Run>(lines[pair + j] + at, codes[j]);
#pragma GCC unroll 4
          for (size_t digit = 0; digit < Digits; ++digit)
            wholes[j][digit] = split[1 + digit * digit_vectors(Run)];
        }
#pragma GCC unroll 8
        for (size_t turn = 0; turn < 2 * vectors; ++turn) {
          add_vector<IsInteger, Run, Digits>(codes[turn % 2][turn / 2], split + 2 + turn / 2 * 2,
                                             table, wholes[turn % 2]);
        }
#pragma GCC unroll 2
        for (size_t j = 0; j < 2; ++j) {
          const float* first = scales[pair + j] + chunk.first;
          const auto* places = reinterpret_cast<const __m256i*>(chunk.after_first.data());
          const __m256 scale = Run == 128 ? _mm256_set1_ps(*first)
                                          : _mm256_permutevar8x32_ps(_mm256_loadu_ps(first),
                                                                     _mm256_loadu_si256(places));
          sums[pair + j] = _mm256_fmadd_ps(
              joined<Digits>(wholes[j]) * _mm256_castsi256_ps(split[0]), scale, sums[pair + j]);
        }
      }
      at += chunk_steps(Run) / 2;
      split += split_vectors(Run, Digits);
    }
    const __m256 halves =
        _mm256_hadd_ps(_mm256_hadd_ps(sums[0], sums[1]), _mm256_hadd_ps(sums[2], sums[3]));
    _mm_storeu_ps(totals, _mm256_castps256_ps128(halves) + _mm256_extractf128_ps(halves, 1));
  }

  static void add_residuals(const std::byte* row, const Lines& lines, const LineScales& scales,
                            float* totals) {
    const auto& header = *reinterpret_cast<const RowHeader*>(row);
    const auto* residuals = reinterpret_cast<const Residual*>(row + sizeof(RowHeader));
    std::array<float, dot_lines> rest{};
    for (size_t at = 0; at < header.residuals; ++at) {
      const auto [weights, byte, block, value] = residuals[at];
#pragma GCC unroll 4
      for (size_t j = 0; j < dot_lines; ++j) {
        rest[j] += value * weights[static_cast<uint8_t>(lines[j][byte])] * scales[j][block];
      }
    }
    for (size_t j = 0; j < dot_lines; ++j) totals[j] += rest[j];
  }
};

HWY_POP_ATTRIBUTES

bool NibbleDots::split(const float* a, std::byte* row) const {
  for (size_t digits = 2; digits <= 4; ++digits) {
    if (Kernels::split(*this, a, digits, row)) return true;
  }
  return false;
}

void NibbleDots::multiply(const std::byte* row,
                          const std::array<const std::byte*, dot_lines>& lines,
                          const LineScales& scales, float* totals) const {
  const auto& header = *reinterpret_cast<const RowHeader*>(row);
  const auto for_digits = [&]<bool IsInteger, size_t Run>() {
    if (header.digits == 2) return Kernels::multiply<IsInteger, Run, 2>;
    return header.digits == 3 ? Kernels::multiply<IsInteger, Run, 3>
                              : Kernels::multiply<IsInteger, Run, 4>;
  };
  const auto for_run = [&]<bool IsInteger>() {
    if (run_ == 16) return for_digits.operator()<IsInteger, 16>();
    return run_ == 32 ? for_digits.operator()<IsInteger, 32>()
                      : for_digits.operator()<IsInteger, 128>();
  };
  const auto kernel =
      dtype_ == ASSAY_I4X2 ? for_run.operator()<true>() : for_run.operator()<false>();
  kernel(*this, reinterpret_cast<const __m256i*>(row + chunks_offset(most_residuals())), lines,
         scales, totals);

  Kernels::add_residuals(row, lines, scales, totals);
}

#else

NibbleDots::NibbleDots(const Operand& b, size_t /*k*/, Isa /*isa*/)
    : dtype_(b.values.dtype), block_(b.block) {}
bool NibbleDots::split(const float* /*a*/, std::byte* /*row*/) const { return false; }
void NibbleDots::multiply(const std::byte* /*row*/,
                          const std::array<const std::byte*, dot_lines>& /*lines*/,
                          const LineScales& /*scales*/, float* /*totals*/) const {}

#endif

}  // namespace assay::cpu
