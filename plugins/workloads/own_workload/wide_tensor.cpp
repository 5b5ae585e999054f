#include "wide_tensor.hpp"

#include <algorithm>
#include <cmath>

#include "native_code/arguments.hpp"

namespace assay::own {
namespace {
constexpr std::byte guard_byte{0x7e};
}  // namespace

void for_each_chunk(const Evidence& evidence, size_t tensor,
                    const std::function<void(uint64_t, uint64_t)>& task) {
  const uint64_t elements = element_count(evidence.tensor(tensor));
  evidence.parallel(ceil_div(elements, chunk_elements), [&](uint64_t chunk) {
    task(chunk * chunk_elements, std::min(chunk_elements, elements - chunk * chunk_elements));
  });
}

assay_dtype wide_type(assay_dtype dtype) {
  if (dtype == ASSAY_I4) return ASSAY_I8;
  return native::is_floating(dtype) ? ASSAY_F64 : dtype;
}

void extend_signs(assay_dtype dtype, void* elements, uint64_t count) {
  if (dtype != ASSAY_I4) return;
  for (uint8_t& each : std::span(static_cast<uint8_t*>(elements), count))
    each = static_cast<uint8_t>(((each & 0xf) ^ 8) - 8);
}

WideTensor::WideTensor(const Tensor& tensor, std::byte integers_start_as)
    : stored_dtype_(tensor.dtype),
      dtype_(wide_type(tensor.dtype)),
      count_(element_count(tensor)),
      storage_(count_ * dtype_bytes(dtype_) + 2 * guard_bytes,
               dtype_ == ASSAY_F64 ? std::byte{0xff} : integers_start_as) {
  std::fill_n(storage_.begin(), guard_bytes, guard_byte);
  std::fill_n(storage_.rbegin(), guard_bytes, guard_byte);
}

void WideTensor::read_input(const Evidence& evidence, size_t index) {
  for_each_chunk(evidence, index, [&](uint64_t first, uint64_t count) {
    void* to = &bytes()[first * dtype_bytes(dtype_)];
    if (dtype_ == ASSAY_F64) return evidence.input(index, first, {static_cast<double*>(to), count});
    evidence.raw_input(index, first, count, to);
    extend_signs(stored_dtype_, to, count);
  });
}

void WideTensor::read_output(const Evidence& evidence, size_t index) {
  for_each_chunk(evidence, index, [&](uint64_t first, uint64_t count) {
    void* to = &bytes()[first * dtype_bytes(dtype_)];
    if (dtype_ == ASSAY_F64)
      return evidence.output(index, first, {static_cast<double*>(to), count});
    evidence.raw_output(index, first, count, to);
    extend_signs(stored_dtype_, to, count);
  });
}

void WideTensor::assign(std::span<const std::byte> stored) {
  if (dtype_bytes(dtype_) == dtype_bytes(stored_dtype_)) {
    std::ranges::copy(stored, bytes().begin());
    extend_signs(stored_dtype_, bytes().data(), count_);
  } else {
    decode(stored_dtype_, stored.data(), {reinterpret_cast<double*>(bytes().data()), count_});
  }
}

std::vector<std::byte> WideTensor::stored() const {
  if (dtype_bytes(dtype_) == dtype_bytes(stored_dtype_)) return {bytes().begin(), bytes().end()};
  std::vector<std::byte> narrow(count_ * dtype_bytes(stored_dtype_));
  encode(stored_dtype_, as<double>(), narrow.data());
  return narrow;
}

std::vector<double> WideTensor::values() const {
  std::vector<double> copy(count_);
  decode(dtype_, bytes().data(), copy);
  return copy;
}

bool WideTensor::has_intact_guards() const {
  const std::span all(storage_);
  return std::ranges::count(all.first(guard_bytes), guard_byte) == guard_bytes &&
         std::ranges::count(all.last(guard_bytes), guard_byte) == guard_bytes;
}

uint64_t WideTensor::first_nan() const {
  const std::span all = as<double>();
  return static_cast<uint64_t>(
      std::ranges::find_if(all, [](double each) { return std::isnan(each); }) - all.begin());
}

bool WideTensor::has_finite_above(double limit) const {
  return std::ranges::any_of(
      as<double>(), [=](double each) { return std::isfinite(each) && std::abs(each) > limit; });
}

void WideTensor::shrink(double share) {
  with_type(dtype_, [&]<class Stored>(Stored) {
    if constexpr (std::is_arithmetic_v<Stored>) {
      for (Stored& each : std::span(reinterpret_cast<Stored*>(bytes().data()), count_))
        each -= static_cast<Stored>(static_cast<double>(each) * share);
    }
  });
}

void WideTensor::flip_bits(uint64_t mask) {
  const uint64_t width = dtype_bytes(dtype_);
  for (uint64_t at = 0; at < count_ * width; ++at)
    bytes()[at] ^= static_cast<std::byte>(mask >> (8 * (at % width)));
}

}  // namespace assay::own
