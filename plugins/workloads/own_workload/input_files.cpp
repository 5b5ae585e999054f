#include "input_files.hpp"

#include <fmt/core.h>

#include <assay/host.hpp>

#include "common/files.hpp"
#include "native_code/include_scan.hpp"
#include "native_code/source_text.hpp"

namespace assay::own {
namespace {

/// The values are null if the file is. Only `max` needs more than the header.
Value describe_file(const NpyFile* file, bool wants_max) {
  Value described = Value::Map{{"size", Value()}, {"max", Value()}};
  uint64_t elements = 1;
  for (size_t axis = 0; axis < (file != nullptr ? file->sizes().size() : ASSAY_MAX_RANK); ++axis) {
    described.set(fmt::format("shape{}", axis),
                  file != nullptr ? Value(static_cast<int64_t>(file->sizes()[axis])) : Value());
    if (file != nullptr) elements *= file->sizes()[axis];
  }
  if (file != nullptr) described.set("size", static_cast<int64_t>(elements));
  if (file != nullptr && wants_max) described.set("max", file->largest_integer());
  return described;
}

}  // namespace

bool names_parameter(const Expression& file, const std::string& name) {
  return file.text == name || file.text.find("{" + name + "}") != std::string::npos;
}

std::shared_ptr<const NpyFile> open_input_file(const WorkloadDefinition& workload,
                                               const Expression& file, const Value& params) {
  std::string name = params.has(file.text) ? "{" + file.text + "}" : file.text;
  for (const auto& [param, value] : params.map()) {
    if (!names_parameter(file, param)) continue;
    if (value.is_null()) return nullptr;
    const std::string mark = "{" + param + "}";
    const std::string text = native::literal_of(value);
    for (size_t at = name.find(mark); at != std::string::npos;
         at = name.find(mark, at + text.size()))
      name.replace(at, mark.size(), text);
  }
  const std::string path = path_from(workload.folder, name);
  if (!is_file(path))
    throw Invalid("there is no file " + path + "; paths start at the suite's folder");
  native::report_source(path);
  return std::make_shared<const NpyFile>(path);
}

Value evaluate_with_files(const WorkloadDefinition& workload, const std::string& expression,
                          const Value& params) {
  Value names = params;
  for (const TensorDefinition& tensor : workload.tensors) {
    if (!mentions(expression, tensor.name)) continue;
    if (!tensor.fill.file.is_stated())
      throw Invalid("only a tensor with `fill: {file: ...}` has sizes to read, and " + tensor.name +
                    " has none");
    const auto file = open_input_file(workload, tensor.fill.file, params);
    const bool wants_max = expression.find(tensor.name + ".max") != std::string::npos;
    names.set(tensor.name, describe_file(file.get(), wants_max));
  }
  Value value = evaluate(expression, names);
  if (!value.is_null() && !value.is_integer())
    throw Invalid("expected a whole number, as in \"x.size - 1\", \"x.shape0\" or \"x.max + 1\"");
  return value;
}

}  // namespace assay::own
