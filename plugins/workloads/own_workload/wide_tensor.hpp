// A tensor as a reference sees it: doubles for a floating type, and integers as they are, but
// for i4, which is i8.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include <assay/workload.hpp>

namespace assay::own {

/// The elements of one task.
constexpr uint64_t chunk_elements = 32768;

/// Calls `task(first, count)` for each chunk of a tensor, on all the CPUs.
void for_each_chunk(const Evidence& evidence, size_t tensor,
                    const std::function<void(uint64_t, uint64_t)>& task);

assay_dtype wide_type(assay_dtype dtype);
/// Makes elements of i4 ones of i8, in place. It leaves other types as they are.
void extend_signs(assay_dtype dtype, void* elements, uint64_t count);

class WideTensor {
 public:
  /// Its bytes are 0xff, which makes a double NaN; or, if it holds integers, `integers_start_as`.
  /// Guard bands on both sides show a write beyond its ends.
  explicit WideTensor(const Tensor& tensor, std::byte integers_start_as = {});

  void read_input(const Evidence& evidence, size_t index);
  void read_output(const Evidence& evidence, size_t index);
  /// From and to elements of the tensor's own type.
  void assign(std::span<const std::byte> stored);
  std::vector<std::byte> stored() const;

  assay_dtype dtype() const { return dtype_; }
  std::span<std::byte> bytes() { return {&storage_[guard_bytes], count_ * dtype_bytes(dtype_)}; }
  std::span<const std::byte> bytes() const {
    return {&storage_[guard_bytes], count_ * dtype_bytes(dtype_)};
  }
  template <class Element>
  std::span<const Element> as() const {
    return {reinterpret_cast<const Element*>(bytes().data()), count_};
  }
  /// A copy as doubles, whatever its type.
  std::vector<double> values() const;

  bool has_intact_guards() const;
  /// Of doubles: the index of the first NaN, or its count if it has none.
  uint64_t first_nan() const;
  bool has_finite_above(double limit) const;

  /// Makes every element smaller by this share of itself, rounded towards no change for integers.
  void shrink(double share);
  /// Of integers: flips the bits of `mask` in every element.
  void flip_bits(uint64_t mask);

 private:
  static constexpr uint64_t guard_bytes = 16384;

  assay_dtype stored_dtype_;
  assay_dtype dtype_;
  uint64_t count_;
  std::vector<std::byte> storage_;
};

}  // namespace assay::own
