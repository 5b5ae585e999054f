#include "host/verify/dump.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "host/verify/guarded_tensor.hpp"

namespace assay::host {
namespace {

constexpr uint64_t dumped_elements = 16;

Value value_of(std::integral auto element) { return element; }

Value value_of(double element) {
  if (std::isnan(element)) return "nan";
  if (std::isinf(element)) return element > 0 ? "inf" : "-inf";
  return element;
}

TensorWindow window_of(const GuardedTensor& source, uint64_t index) {
  const Tensor& tensor = source.tensor();
  const uint64_t count = std::min(dumped_elements, element_count(tensor));
  const uint64_t first =
      std::min(index - std::min(index, dumped_elements / 2), element_count(tensor) - count);
  Value::List values;
  with_type(tensor.dtype, [&]<class Stored>(Stored) {
    std::vector<Stored> elements(count);
    source.read(first, std::as_writable_bytes(std::span(elements)));
    for (const Stored element : elements) values.push_back(value_of(element));
  });
  return {tensor.name, first, values};
}

void mark_fault(TensorWindow& elements, const WrongAt& fault) {
  const Value& expected = fault.expected;
  if (fault.is_in_element) elements.wrong = fault.index;
  elements.expected = expected.type() == ASSAY_VALUE_REAL ? value_of(expected.real()) : expected;
}

}  // namespace

Value element_value(assay_dtype dtype, std::span<const std::byte> element) {
  try {
    return with_type(dtype, [&]<class Stored>(Stored stored) {
      std::memcpy(static_cast<void*>(&stored), element.data(), sizeof stored);
      return value_of(stored);
    });
  } catch (const Unsupported&) {
    return {};
  }
}

Dump dump_around(const std::vector<GuardedTensor>& tensors, const WrongAt& fault) {
  Dump dump;
  for (size_t each = 0; each < tensors.size(); ++each) {
    if (fault.index >= element_count(tensors[each].tensor())) continue;
    try {
      TensorWindow elements = window_of(tensors[each], fault.index);
      if (each == fault.tensor) mark_fault(elements, fault);
      dump.insert(each == fault.tensor ? dump.begin() : dump.end(), std::move(elements));
    } catch (const Error&) {
      continue;  // A type with no conversion, or a device that has died: the finding still stands.
    }
  }
  return dump;
}

}  // namespace assay::host
