#include "function_solution.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <assay/host.hpp>

#include "python_bridge/user_python.hpp"

namespace assay::python {
namespace {

using native::Arg;

struct Function {
  SourceFile source;
  std::string entry;
  std::vector<Arg> args{};
  Words returns{};
  Words grid{};
  bool synchronises = false;
};

Words texts_of(const Value& list) {
  Words texts;
  for (const Value& each : list.list()) texts.push_back(each.text());
  return texts;
}

std::string no_such_name(const std::string& name, const Words& known) {
  return fmt::format("{}. A tensor that may be absent is written \"{}?\"",
                     unknown_name("name", name, known), name);
}

/// A bare name is a tensor's, or else that of a parameter, a knob or the stream.
Value argument_for(const Arg& arg, const Job& job, const Value& names) {
  if (arg.is_scalar()) return Value::Map{{"value", scalar_value(arg, names)}};
  if (job.find(arg.text) != nullptr) return Value::Map{{"tensor", arg.text}};
  if (arg.is_optional) return Value::Map{{"value", {}}};
  if (arg.text == "stream")
    return Value::Map{{"value", reinterpret_cast<uintptr_t>(stream_of(job))}};
  if (names.has(arg.text)) return Value::Map{{"value", names[arg.text]}};
  Words known = keys_of(names);
  for (const Tensor& tensor : job.tensors()) known.emplace_back(tensor.name);
  throw Invalid("args: " + no_such_name(arg.text, known));
}

void require_every_output_made(const Function& function, const Job& job) {
  Words outputs;
  for (const Tensor& tensor : job.tensors()) {
    if (tensor.role != ASSAY_ROLE_OUT && tensor.role != ASSAY_ROLE_IN_OUT) continue;
    const auto is_it = [&](const Arg& arg) { return !arg.is_scalar() && arg.text == tensor.name; };
    outputs.emplace_back(tensor.name);
    if (contains(function.returns, tensor.name) || std::ranges::any_of(function.args, is_it))
      continue;
    throw Invalid(
        fmt::format("the output {0} is in neither `args` nor `returns`; if {1} returns it, add "
                    "`returns: [{0}]`",
                    tensor.name, function.entry));
  }
  for (const std::string& name : function.returns) {
    if (!contains(outputs, name))
      throw Invalid("returns: " + unknown_name("output", name, outputs));
  }
}

Value options_for(const Function& function, const Job& job, const Value& knobs) {
  require_every_output_made(function, job);
  Value names = job.params();
  names.set("device", job.facts());
  Value keywords = Value::Map{};
  for (const auto& [name, value] : knobs.map()) {
    names.set(name, value);
    if (std::ranges::count(function.args, name, &Arg::text) == 0) keywords.set(name, value);
  }
  Value::List args;
  for (const Arg& arg : function.args) args.push_back(argument_for(arg, job, names));
  Value::List grid;
  for (const std::string& size : function.grid) {
    const Value& blocks = grid.emplace_back(evaluate(size, names));
    if (!blocks.is_integer() || blocks.integer() < 1)
      throw Invalid("grid " + in_quotes(size) + ": it must be a whole number of 1 or more");
  }
  return Value::Map{{"file", function.source.path},
                    {"entry", function.entry},
                    {"uses_torch", function.source.uses_torch},
                    {"args", args},
                    {"keywords", keywords},
                    {"returns", Value::list_of(function.returns)},
                    {"grid", grid},
                    {"synchronises", function.synchronises}};
}

Function read_function(const Definition& top, const Value& scope) {
  Function function{read_source(top["source"], scope["folder"].text()),
                    std::string(trim(top["entry"].text()))};
  if (function.entry.empty()) top.refuse("`entry` is missing; name the function to call");
  Words known{"stream", "device"};
  for (const char* kind : {"tensors", "params", "knobs"}) {
    for (const Value& name : scope[kind].list()) known.push_back(name.text());
  }
  for (const Definition& item : top["args"].items()) {
    const Arg& arg = function.args.emplace_back(native::read_arg(item, scope));
    if (scope.has("tensors") && !arg.is_scalar() && !arg.is_optional && !arg.text.empty() &&
        !contains(known, arg.text))
      item.refuse(no_such_name(arg.text, known));
  }
  for (const Definition& item : top["returns"].items()) {
    if (!add_once(function.returns, item.text())) item.refuse(item.text() + " is listed twice");
    if (scope.has("tensors") && !contains(texts_of(scope["tensors"]), item.text()))
      item.refuse(unknown_name("tensor", item.text(), texts_of(scope["tensors"])));
  }
  for (const Definition& item : top["grid"].items()) {
    const std::string& size = function.grid.emplace_back(item.text("1"));
    if (std::ranges::count(size, '(') > std::ranges::count(size, ')')) {
      item.refuse("a ( is not closed; put the expression in quotes, or YAML splits it at commas");
      break;
    }
    item.attempt([&] { native::check_expression(size, scope); });
  }
  if (function.grid.size() > 3) top["grid"].refuse("expected 1 to 3 sizes");
  const std::string synchronises = lower(top["synchronises"].text("false"));
  function.synchronises = synchronises == "true";
  if (synchronises != "true" && synchronises != "false")
    top["synchronises"].refuse("expected true or false");
  return function;
}

}  // namespace

SolutionSpec read_function_solution(const Definition& top, const Value& scope) {
  // The host has taken the last four, but they are what a misspelt key may have meant.
  top.allow_only({"source", "entry", "args", "returns", "grid", "backend", "synchronises", "name",
                  "knobs", "constraints", "tolerance"});
  const Function function = read_function(top, scope);
  const std::string backend = lower(top["backend"].text(function.source.uses_torch ? "" : "cpu"));
  if (top["backend"] && !contains({"cpu", "cuda", "hip"}, backend))
    top["backend"].refuse("expected cpu, cuda or hip, which is where the function's tensors are");
  return {.name = scope["name"].text(),
          .help = "A Python function that the suite names",
          .workload = scope["workload"].text(),
          .create = ".function_solution:create",
          .preload = function.source.preload,
          .backend = backend,
          .files = function.source.files,
          .options = [function](const Job& job, const Value& knobs) {
            return options_for(function, job, knobs);
          }};
}

}  // namespace assay::python
