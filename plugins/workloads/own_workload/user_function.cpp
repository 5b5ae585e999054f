#include "user_function.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <mutex>

#include <fmt/core.h>
#include <unistd.h>

#include "common/text.hpp"

namespace assay::own {

const native::Module& load_function(const UserFunction& function, const Words& flags) {
  // Never destroyed: a function's threads may outlive main, and need its code.
  static auto* modules = new std::map<std::pair<const UserFunction*, Words>, native::Module>;
  static std::mutex loading;
  const std::lock_guard lock(loading);
  native::UserCode code = function.code;
  code.options.flags.insert(code.options.flags.begin(), flags.begin(), flags.end());
  try {
    return modules->try_emplace({&function, flags}, code, std::vector{function.call}).first->second;
  } catch (const Error& error) {
    throw_for(error.status(), function.at + ": the " + function.kind + ": " + error.what());
  }
}

native::BoundCall bind_function(const native::Module& module, const UserFunction& function,
                                const Value& names,
                                const std::function<void*(const std::string&)>& address_of) {
  std::vector<uint64_t> words;
  words.reserve(function.call.args.size());
  for (const native::Arg& arg : function.call.args) {
    words.push_back(arg.is_scalar() ? native::scalar_bits(arg, names)
                                    : native::word_of(address_of(arg.text)));
  }
  return module.bind(0, words);
}

void call_function(const UserFunction& function, const native::BoundCall& bound) {
  try {
    const native::FloatingPointState kept;
    bound();
  } catch (const std::exception& error) {
    blame(function, std::string("threw an exception: ") + error.what());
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
