// A tensor as a reference sees it: doubles for a floating type, and integers as they are.
#pragma once

#include <cstring>
#include <span>
#include <vector>

#include <assay/tensor.hpp>

#include "form.hpp"

namespace assay::own {

/// The elements of one task.
constexpr uint64_t chunk_elements = 32768;

class WideTensor {
 public:
  static constexpr std::byte blank{0xff};  ///< A NaN, where it fills a double.

  static uint64_t width_of(assay_dtype dtype) {
    return is_floating(dtype) ? sizeof(double) : dtype_bytes(dtype);
  }

  /// It starts blank, between two margins that show a write beyond its ends.
  explicit WideTensor(const Tensor& tensor)
      : count_(element_count(tensor)),
        width_(width_of(tensor.dtype)),
        storage_(count_ * width_ + 2 * margin_bytes, blank) {
    std::fill_n(storage_.begin(), margin_bytes, margin);
    std::fill_n(storage_.rbegin(), margin_bytes, margin);
  }

  std::span<std::byte> bytes() {
    return std::span(storage_).subspan(margin_bytes, count_ * width_);
  }
  std::span<const std::byte> bytes() const {
    return std::span(storage_).subspan(margin_bytes, count_ * width_);
  }
  template <class Element>
  std::span<Element> as() {
    return {reinterpret_cast<Element*>(bytes().data()), count_};
  }
  template <class Element>
  std::span<const Element> as() const {
    return {reinterpret_cast<const Element*>(bytes().data()), count_};
  }

  bool has_whole_margins() const {
    const auto is_whole = [](std::span<const std::byte> part) {
      return std::ranges::all_of(part, [](std::byte each) { return each == margin; });
    };
    const std::span all(storage_);
    return is_whole(all.first(margin_bytes)) && is_whole(all.last(margin_bytes));
  }

 private:
  static constexpr uint64_t margin_bytes = 16384;
  static constexpr std::byte margin{0x7e};

  uint64_t count_;
  uint64_t width_;
  std::vector<std::byte> storage_;
};

}  // namespace assay::own
