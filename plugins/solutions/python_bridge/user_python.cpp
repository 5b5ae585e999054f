#include "user_python.hpp"

#include <span>

#include "common/files.hpp"
#include "helper.hpp"
#include "native_code/include_scan.hpp"
#include "native_code/user_code.hpp"

namespace assay::python {

SourceFile read_source(const Definition& node, const std::string& folder) {
  SourceFile source{absolute_path(native::read_path(node, folder))};
  if (!is_file(source.path)) return source;
  node.attempt([&] {
    const Value scan = ask_any_python(".sources:scan", Value::Map{{"file", source.path}});
    for (const Value& file : scan["files"].list())
      native::report_source(source.files.emplace_back(file.text()));
    source.preload = scan["preload"];
    source.uses_torch = scan["uses_torch"].flag();
  });
  return source;
}

Value scalar_value(const native::Arg& scalar, const Value& names) {
  if (scalar.dtype == 0) return names[scalar.text];
  const uint64_t bits = native::scalar_bits(scalar, names);
  if (scalar.dtype == ASSAY_U64) return bits;
  if (is_integer(scalar.dtype)) return static_cast<int64_t>(bits);
  double real = 0;
  decode(scalar.dtype, &bits, {&real, 1});
  return real;
}

Value describe_tensor(const Tensor& tensor, const void* address, const char* backend) {
  return Value::Map{{"name", tensor.name},
                    {"role", role_names.at(tensor.role)},
                    {"dtype", dtype_name(tensor.dtype)},
                    {"shape", Value::list_of(std::span(tensor.sizes, tensor.rank))},
                    {"strides", Value::list_of(std::span(tensor.strides, tensor.rank))},
                    {"address", reinterpret_cast<uintptr_t>(address)},
                    {"backend", backend}};
}

}  // namespace assay::python
