#include "user_function.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <map>
#include <mutex>

#include <fmt/core.h>
#include <unistd.h>

#include "common/text.hpp"
#include "native_code/module.hpp"
#include "python_bridge/interpreter.hpp"

namespace assay::own {
namespace {

const native::Module& module_of(const UserFunction& function, const Words& flags) {
  // Never destroyed: a function's threads may outlive main, and need its code.
  static auto* modules = new std::map<std::pair<const UserFunction*, Words>, native::Module>;
  static std::mutex loading;
  const std::lock_guard lock(loading);
  native::UserCode code = function.code;
  code.options.flags.insert(code.options.flags.begin(), flags.begin(), flags.end());
  return modules->try_emplace({&function, flags}, code, std::vector{function.call}).first->second;
}

BoundFunction bind_python(const UserFunction& function, const Arguments& arguments) {
  const auto describe = [&](const std::string& name) {
    Tensor wide = arguments.spec.tensors[arguments.spec.index_of(name.substr(0, name.find('.')))];
    wide.dtype = wide_type(wide.dtype);
    return python::describe_tensor(wide, arguments.address_of(name), "cpu");
  };
  Value::List args;
  for (const native::Arg& arg : function.call.args) {
    args.emplace_back(arg.is_scalar()
                          ? Value::Map{{"value", python::scalar_value(arg, arguments.names)}}
                          : Value::Map{{"tensor", describe(arg.text)}});
  }
  Value::List returns;
  for (const std::string& name : function.returns) returns.push_back(describe(name));
  const Value request = Value::Map{{"kind", function.kind},
                                   {"file", function.code.file},
                                   {"entry", function.call.entry},
                                   {"uses_torch", function.python.value().uses_torch},
                                   {"args", args},
                                   {"returns", returns},
                                   {"seed", arguments.seed ? Value(*arguments.seed) : Value()}};
  return [request] {
    python::call_python(".workload_functions:call", request);
    return 0;
  };
}

}  // namespace

void load_function(const UserFunction& function, const Words& flags) {
  try {
    if (function.python) {
      const native::FloatingPointState kept;
      python::call_python(".workload_functions:load",
                          Value::Map{{"file", function.code.file}, {"entry", function.call.entry}});
    } else {
      module_of(function, flags);
    }
  } catch (const Error& error) {
    throw_for(error.status(), function.at + ": the " + function.kind + ": " + error.what());
  }
}

BoundFunction bind_function(const UserFunction& function, const Arguments& arguments,
                            const Words& flags) {
  load_function(function, flags);
  if (function.python) return bind_python(function, arguments);
  std::vector<uint64_t> words;
  words.reserve(function.call.args.size());
  for (const native::Arg& arg : function.call.args) {
    words.push_back(arg.is_scalar() ? native::scalar_bits(arg, arguments.names)
                                    : native::word_of(arguments.address_of(arg.text)));
  }
  return [bound = module_of(function, flags).bind(0, words), seed = arguments.seed] {
    if (seed) std::srand(*seed);
    return static_cast<int64_t>(native::word_of(bound()));
  };
}

void call_function(const UserFunction& function, const BoundFunction& bound) {
  try {
    const native::FloatingPointState kept;
    bound();
  } catch (const std::exception& error) {
    blame(function,
          std::string(function.python ? "failed: " : "threw an exception: ") + error.what());
  }
}

void blame(const UserFunction& function, const std::string& fault) {
  throw Failed(fmt::format("{}: the {} is at fault, and no kernel can be checked: {} {}",
                           function.at, function.kind, function.call.entry, fault));
}

void require_no_nan(const UserFunction& function, const Tensor& tensor, const WideTensor& written) {
  const std::span values = written.as<double>();
  const uint64_t first = written.first_nan();
  if (first == values.size()) return;
  const std::string where = fmt::format(
      "({} of {} elements are unwritten or NaN)",
      std::ranges::count_if(values, [](double each) { return std::isnan(each); }), values.size());
  const std::string element = element_name(tensor, first);
  blame(function, (std::bit_cast<uint64_t>(values[first]) == UINT64_MAX
                       ? "left " + element + " unwritten, or read it first " + where +
                             ". It must set every element"
                       : "gave NaN for " + element + " " + where +
                             ". Correct it, or keep `fill` within its domain") +
                      "; it gets floating-point tensors as double");
}

void require_memory(const UserFunction& function, const ProblemSpec& spec, double copies) {
  double needed = 0;
  for (const Tensor& tensor : spec.tensors) {
    if (!function.takes(tensor.name)) continue;
    needed += static_cast<double>(element_count(tensor) * dtype_bytes(wide_type(tensor.dtype)));
  }
  const auto memory = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  if (needed * copies < memory) return;
  throw Failed(
      fmt::format("{}: the {}'s tensors need {}, more than the host's memory; {}", function.at,
                  function.kind, bytes_text(static_cast<uint64_t>(needed)),
                  function.kind == "generator"
                      ? "read them from a file"
                      : "check a smaller problem, and time this one with `verify: false`"));
}

}  // namespace assay::own
