#include "host/verify/dump.hpp"

#include <algorithm>
#include <cmath>

#include "host/verify/guarded_tensor.hpp"

namespace assay::host {
namespace {

constexpr uint64_t window = 16;

Value value_of(std::integral auto element) { return element; }

Value value_of(double element) {
  if (std::isnan(element)) return "nan";
  if (std::isinf(element)) return element > 0 ? "inf" : "-inf";
  return element;
}

Value window_of(const GuardedTensor& source, uint64_t index) {
  const Tensor& tensor = source.tensor();
  const uint64_t count = std::min(window, element_count(tensor));
  const uint64_t first =
      std::min(index - std::min(index, window / 2), element_count(tensor) - count);
  Value::List values;
  with_type(tensor.dtype, [&]<class Stored>(Stored) {
    std::vector<Stored> elements(count);
    source.read(first, std::as_writable_bytes(std::span(elements)));
    for (const Stored element : elements) values.push_back(value_of(element));
  });
  return Value::Map{{"name", tensor.name}, {"first", first}, {"values", values}};
}

}  // namespace

Value dump_around(const std::vector<GuardedTensor>& tensors, const WrongAt& fault) {
  Value::List dump;
  for (size_t each = 0; each < tensors.size(); ++each) {
    if (fault.index >= element_count(tensors[each].tensor())) continue;
    try {
      dump.insert(each == fault.tensor ? dump.begin() : dump.end(),
                  window_of(tensors[each], fault.index));
    } catch (const Error&) {
      continue;  // A type with no conversion, or a device that has died: the finding still stands.
    }
  }
  return dump;
}

}  // namespace assay::host
