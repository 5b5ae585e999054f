#include "inputs.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numbers>

#include <assay/random.hpp>

#include "checking/narrowing.hpp"
#include "common/hash.hpp"
#include "user_function.hpp"

namespace assay::own {
namespace {

void fill_reals(const TensorSpec& tensor, uint64_t seed, const assay_elements& into) {
  const double low = tensor.fill.low.real();
  const double high = tensor.fill.high.real();
  const Uniform range =
      low == high ? Uniform{0, low} : Uniform{high / 2 - low / 2, low / 2 + high / 2};
  if (is_narrow(tensor.dtype)) {
    std::vector<double> values(into.count);
    fill_random({sizeof into, into.tensor, into.first, into.count, values.data()}, ASSAY_F64, seed,
                range);
    return encode(tensor.dtype, values, into.data);
  }
  // Worked out in f64, so that no f32 lies outside the range.
  fill_random(into, tensor.dtype, seed, [range]<class Real>(uint32_t word, Real) {
    return static_cast<Real>(range(word, double{}));
  });
}

/// By Box and Muller's transform, which needs no element but its own.
void fill_normal(const TensorSpec& tensor, uint64_t seed, const assay_elements& into) {
  const Random radii(seed, into.tensor);
  const Random angles(~seed, into.tensor);
  const double mean = tensor.fill.low.real();
  const auto [lowest, largest] = range_of(tensor.dtype);
  std::vector<double> values(into.count);
  for (uint64_t i = 0; i < into.count; ++i) {
    const double radius = std::sqrt(-2 * std::log((radii[into.first + i] + 0.5) * 0x1p-32));
    const double unit = radius * std::cos(angles[into.first + i] * (std::numbers::pi * 0x1p-31));
    values[i] = std::clamp(mean + tensor.fill.deviation * unit, lowest, largest);
  }
  encode(tensor.dtype, values, into.data);
}

void clear_imaginary_parts(const TensorSpec& tensor, const assay_elements& into) {
  for (uint64_t index = into.first | 1U; index < into.first + into.count; index += 2)
    plant(into, tensor.dtype, index, 0);
}

/// Sets each element to the low bits of `make(its index)`.
void set_integers(assay_dtype dtype, const assay_elements& into, const auto& make) {
  with_type(wide_type(dtype), [&]<class Stored>(Stored) {
    if constexpr (std::is_integral_v<Stored>) {
      for (uint64_t i = 0; i < into.count; ++i)
        static_cast<Stored*>(into.data)[i] = static_cast<Stored>(make(into.first + i));
    }
  });
}

void fill_integers(const TensorSpec& tensor, uint64_t seed, const assay_elements& into) {
  const auto low = static_cast<uint64_t>(tensor.fill.low.integer());
  const uint64_t span = static_cast<uint64_t>(tensor.fill.high.integer()) - low;
  const uint64_t choices = std::min(span, UINT64_MAX - 1) + 1;
  const Random random(seed, into.tensor);
  set_integers(tensor.dtype, into, [&](uint64_t at) { return low + random.choose(at, choices); });
}

/// Zeros, infinities and signs stay as they are.
void vary(const TensorSpec& tensor, uint64_t seed, const assay_elements& into) {
  std::vector<double> values(into.count);
  std::vector<double> factors(into.count);
  decode(tensor.dtype, into.data, values);
  fill_random({sizeof into, into.tensor, into.first, into.count, factors.data()}, ASSAY_F64, seed,
              Uniform{tensor.fill.vary, 1});
  const auto [lowest, largest] = range_of(tensor.dtype);
  for (uint64_t i = 0; i < into.count; ++i) {
    if (std::isfinite(values[i])) values[i] = std::clamp(values[i] * factors[i], lowest, largest);
  }
  encode(tensor.dtype, values, into.data);
}

/// Every bit is random, but for the top bit of the first element, which is set.
void fill_full_range(const TensorSpec& tensor, uint64_t seed, const assay_elements& into) {
  const Random random(seed, into.tensor);
  const uint64_t top = uint64_t{1} << (8 * dtype_bytes(tensor.dtype) - 1);
  set_integers(tensor.dtype, into,
               [&](uint64_t at) { return random.choose(at, UINT64_MAX) | (at == 0 ? top : 0); });
}

/// Turns 0 to 3 take the last place, the first, and one in each of the middle quarters.
uint64_t place_of_extreme(const Random& random, uint64_t turn, uint64_t length) {
  if (turn < 2) return turn == 0 ? length - 1 : 0;
  if (turn < 4) return (turn - 1) * length / 4 + random.choose(turn, length / 4);
  return random.choose(turn, length);
}

/// Gives each row one largest element, and at the mirrored place one smallest. Those of the last
/// row, or on other turns of the first, pass all the others. Reals stay below 10 in magnitude, so
/// that exp and f16 still hold what kernels make of them.
void plant_extremes(const TensorSpec& tensor, uint64_t turn, uint64_t seed,
                    const assay_elements& into) {
  const bool is_real = is_floating(tensor.dtype);
  const bool is_signed = tensor.fill.low.real() < 0;
  if (!is_signed) {  // Zero is kept for the smallest.
    std::vector<double> values(into.count);
    decode(tensor.dtype, into.data, values);
    std::ranges::replace(values, 0.0, 1.0);
    encode(tensor.dtype, values, into.data);
  }
  const Random random(~seed, into.tensor);
  const uint64_t length = row_length(tensor);
  const uint64_t highest_row = turn % 2 == 0 ? element_count(tensor) / length - 1 : 0;
  for (uint64_t row = into.first / length; row * length < into.first + into.count; ++row) {
    const double share =
        (row == highest_row ? Uniform{0.02, 0.98} : Uniform{0.4, 0.4})(random[row], double{});
    const double high = is_real ? 4 + 4 * share : std::round(101 + 26 * share);
    const double low = is_real ? high * (turn % 2 == 0 ? -0.8 : -1.2) : -high;
    const uint64_t place = place_of_extreme(random, row + turn, length);
    plant(into, tensor.dtype, row * length + length - 1 - place, is_signed ? low : 0);
    plant(into, tensor.dtype, row * length + place, high);
  }
}

/// Brings planted extremes within the default range, where they still pass all other elements.
void shrink_to_default_range(const TensorSpec& tensor, const assay_elements& into) {
  const bool is_real = is_floating(tensor.dtype);
  std::vector<double> values(into.count);
  decode(tensor.dtype, into.data, values);
  for (double& value : values) value = is_real ? 0.1 * value : std::round(0.78 * value);
  encode(tensor.dtype, values, into.data);
}

/// A row's mean square is about 5e-9, and the next one's 3e-13, below the usual epsilons. In f16,
/// whose normal numbers end at 2^-14, it is 3e-7.
void make_tiny(const TensorSpec& tensor, const assay_elements& into) {
  const bool is_half = tensor.dtype == ASSAY_F16;
  const std::array scales{is_half ? 0x1p-10 : 0x1p-13, is_half ? 0x1p-10 : 0x1p-20};
  const uint64_t length = row_length(tensor);
  std::vector<double> values(into.count);
  decode(tensor.dtype, into.data, values);
  for (uint64_t at = 0; at < into.count;) {
    const uint64_t row = (into.first + at) / length;
    const uint64_t end = std::min(into.count, (row + 1) * length - into.first);
    for (; at < end; ++at) values[at] *= scales[row % 2];
  }
  encode(tensor.dtype, values, into.data);
}

void require_numbers(const UserFunction& generator, const Tensor& tensor, const WideTensor& made) {
  if (is_floating(tensor.dtype)) require_no_nan(generator, tensor, made);
  const auto is_beyond = [range = range_of(tensor.dtype),
                          has_infinity = !is_narrow(tensor.dtype) ||
                                         tensor.dtype == ASSAY_F8E5M2](double value) {
    return (value < range.first || value > range.second) && !(has_infinity && std::isinf(value));
  };
  if (std::ranges::any_of(made.values(), is_beyond)) {
    blame(generator, std::string("gave ") + tensor.name + " a value that " +
                         dtype_name(tensor.dtype) + " cannot hold");
  }
}

}  // namespace

void InputMaker::fill(const Pattern& pattern, uint64_t seed, const assay_elements& into) const {
  fill_all_digits(pattern, seed, into);
  if (spec_.tensors[into.tensor].is_tf32) truncate_to_tf32(into);
}

void InputMaker::fill_all_digits(const Pattern& pattern, uint64_t seed,
                                 const assay_elements& into) const {
  using Kind = Pattern::Kind;
  const TensorSpec& tensor = spec_.tensors[into.tensor];
  if (tensor.fill.file != nullptr) {
    tensor.fill.file->read(tensor.dtype, into);
  } else if (tensor.fill.generator != nullptr) {
    const auto made = generated(*tensor.fill.generator, tensor.fill.is_random ? seed : 1);
    const uint64_t width = dtype_bytes(tensor.dtype);
    std::memcpy(into.data, &made->at(into.tensor)[into.first * width], into.count * width);
  } else if (tensor.fill.deviation > 0) {
    fill_normal(tensor, seed, into);
  } else if (is_floating(tensor.dtype)) {
    fill_reals(tensor, seed, into);
    if (tensor.is_complex && !tensor.fill.is_random) clear_imaginary_parts(tensor, into);
  } else {
    fill_integers(tensor, seed, into);
  }
  if (pattern.kind == Kind::varied && tensor.fill.vary > 0) vary(tensor, seed, into);
  if (std::ranges::count(pattern.tensors, into.tensor) == 0) return;
  if (pattern.kind == Kind::full_range) fill_full_range(tensor, seed, into);
  if (pattern.kind == Kind::extremes) {
    plant_extremes(tensor, pattern.turn, seed, into);
    if (spec_.check != nullptr) shrink_to_default_range(tensor, into);
  }
  if (pattern.kind == Kind::tiny) make_tiny(tensor, into);
}

/// The host asks for an input in pieces, and again for each check, so the last few are kept.
std::shared_ptr<const InputMaker::Generated> InputMaker::generated(const Generator& generator,
                                                                   uint64_t seed) const {
  constexpr size_t most_kept = 2;
  const std::lock_guard lock(generating_);
  auto& [recent, hashes] = histories_[&generator];
  const auto kept =
      std::ranges::find_if(recent, [&](const auto& each) { return each.first == seed; });
  if (kept != recent.end()) {
    recent.splice(recent.begin(), recent, kept);
    return kept->second;
  }
  if (recent.size() == most_kept) recent.pop_back();
  const auto made = std::make_shared<const Generated>(generate(generator, seed));
  uint64_t hash = 0;
  for (const auto& [index, bytes] : *made)
    hash = hash64({reinterpret_cast<const char*>(bytes.data()), bytes.size()}, hash);
  if (hashes.try_emplace(seed, hash).first->second != hash) {
    blame(generator.function,
          "gave other values for the same seed; take its random numbers from \"u64:seed\" alone");
  }
  return recent.emplace_front(seed, made).second;
}

InputMaker::Generated InputMaker::generate(const Generator& generator, uint64_t seed) const {
  const UserFunction& function = generator.function;
  require_memory(function, spec_, 3);
  std::map<size_t, WideTensor> given;
  for (const size_t index : generator.writes) given.emplace(index, spec_.tensors[index]);
  for (const size_t index : generator.reads) {
    const Tensor& tensor = spec_.tensors[index];
    std::vector<std::byte> stored(dense_bytes(tensor));
    fill({}, seed, {sizeof(assay_elements), index, 0, element_count(tensor), stored.data()});
    given.emplace(index, tensor).first->second.assign(stored);
  }

  const auto short_seed = static_cast<uint32_t>(seed % INT32_MAX);  // So that an int holds it.
  Value names = spec_.params;
  if (generator.takes_seed) names.set("seed", int64_t{short_seed});
  const auto address_of = [&](const std::string& name) -> void* {
    return given.at(spec_.index_of(name)).bytes().data();
  };
  call_function(function, bind_function(function, {spec_, names, address_of, short_seed}));

  Generated made;
  for (const auto& [index, wide] : given) {
    const Tensor& tensor = spec_.tensors[index];
    if (!wide.has_intact_guards()) blame(function, std::string("wrote outside ") + tensor.name);
    if (std::ranges::count(generator.writes, index) > 0) {
      if (wide.dtype() != tensor.dtype || tensor.dtype == ASSAY_F64)
        require_numbers(function, tensor, wide);
      made.emplace(index, wide.stored());
    }
  }
  return made;
}

}  // namespace assay::own
