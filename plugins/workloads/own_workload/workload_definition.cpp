#include "workload_definition.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include <assay/dtype.hpp>

#include "native_code/source_text.hpp"

namespace assay::own {
namespace {

constexpr std::array call_keys{"source",  "entry",     "args", "returns",
                               "include", "libraries", "flags"};

Expression expression_of(const Definition& node) {
  return {node.text("0"), node ? node.place() : ""};
}

uint32_t read_role(const Definition& tensor) {
  const Definition node = tensor["role"];
  if (!node) tensor.refuse("`role` is missing; make it in, out or in_out");
  const std::string name = lower(node.text("in"));
  if (name == "in") return ASSAY_ROLE_IN;
  if (name == "out") return ASSAY_ROLE_OUT;
  if (!contains({"in_out", "in-out", "inout"}, name))
    node.refuse(unknown_name("role", name, {"in", "out", "in_out"}));
  return ASSAY_ROLE_IN_OUT;
}

std::vector<Expression> read_pair(const Definition& node, const std::string& example) {
  std::vector<Expression> pair;
  for (const Definition& item : node.items()) pair.push_back(expression_of(item));
  if (node && pair.size() != 2) node.refuse("expected two numbers, as in " + example);
  return pair;
}

/// A generator is read later, as it may take any of the tensors.
FillDefinition read_fill(const Definition& node) {
  if (!node.is_map() && node.items().size() == 1 && lower(node.items()[0].text()) == "normal")
    return {.normal = {{"0", node.place()}, {"1", node.place()}}};
  const Words kinds{"uniform", "normal", "constant", "file", "source"};
  Words keys{"uniform", "normal", "constant", "file", "vary"};
  keys.insert(keys.end(), call_keys.begin(), call_keys.end());
  if (node.is_map()) node.allow_only(keys);
  if (std::ranges::count_if(kinds, [&](const auto& kind) { return bool(node[kind]); }) != 1) {
    node.refuse(
        "expected one of {uniform: [LOW, HIGH]}, {normal: [MEAN, DEVIATION]}, {constant: VALUE}, "
        "{file: X.npy} and {source: X.c, entry: NAME, args: [...]}");
    return {};
  }
  for (const char* key : call_keys) {
    if (node[key] && !node["source"]) node[key].refuse("only a fill with a `source` has this key");
  }
  if (node["vary"] && (node["uniform"] || node["normal"]))
    node["vary"].refuse(std::string(node["normal"] ? "normal" : "uniform") +
                        " inputs vary already; remove this key");
  return {.uniform = read_pair(node["uniform"], "[-1, 1]"),
          .normal = read_pair(node["normal"], "[0, 1] for the mean and the standard deviation"),
          .constant = expression_of(node["constant"]),
          .file = expression_of(node["file"]),
          .vary = expression_of(node["vary"])};
}

std::optional<ToleranceDefinition> read_tolerance(const Definition& node) {
  if (!node) return std::nullopt;
  node.allow_only({"relative", "absolute", "rms"});
  return {{node.at(), expression_of(node["relative"]), expression_of(node["absolute"]),
           expression_of(node["rms"])}};
}

TensorDefinition read_tensor(const Definition& node, const Words& params) {
  Words taken = params;
  taken.insert(taken.end(), {"stream", "workspace", "state"});
  require_name(node, taken);
  node.allow_only({"role", "dtype", "shape", "fill", "tolerance"});
  TensorDefinition tensor{node.key(), node.at(), read_role(node)};
  tensor.dtype = {node["dtype"].text(contains(params, "dtype") ? "dtype" : "f32"),
                  (node["dtype"] ? node["dtype"] : node).place()};

  if (node["shape"] || !node["fill"]["file"]) {
    if (!node["shape"]) node.refuse("`shape` is missing; write it as in [rows, columns]");
    std::vector<Expression>& shape = tensor.shape.emplace();
    for (const Definition& size : node["shape"].items())
      shape.push_back({size.text("1"), size.place()});
  }

  if (node["fill"] && tensor.role == ASSAY_ROLE_OUT) {
    node["fill"].refuse("an output has no contents at first; to fill it, make its role in_out");
  } else if (node["fill"]) {
    tensor.fill = read_fill(node["fill"]);
  }
  tensor.tolerance = read_tolerance(node["tolerance"]);
  if (tensor.tolerance && tensor.role == ASSAY_ROLE_IN)
    node["tolerance"].refuse("only an output has a tolerance; remove this key");
  return tensor;
}

/// A tensor, or a scalar over `names`.
native::Arg read_function_arg(const Definition& item, const Words& tensors, const Words& names) {
  const std::string written(trim(item.text()));
  if (contains(tensors, written)) return {.written = written, .text = written};
  if (written.ends_with(input_suffix) && written.find(':') == std::string::npos) {
    item.refuse("only a check takes NAME.input, and only of a tensor with the role in_out");
    return {};
  }
  native::Arg arg = native::read_arg(item, Value::Map{{"params", Value::list_of(names)},
                                                      {"knobs", Value::List{}},
                                                      {"facts", Value::List{}}});
  if (arg.is_scalar() && dtype_bytes(arg.dtype) == 2) {
    item.refuse("C has no " + dtype_name(arg.dtype) + "; pass f64 instead");
  } else if (!arg.is_scalar() && !arg.text.empty() && !contains(tensors, arg.text)) {
    item.refuse(fmt::format("{}. A scalar is written \"i64:{}\"",
                            unknown_name("tensor", arg.text, tensors), arg.text));
  }
  return arg;
}

/// Python takes a value of any kind, so a parameter needs no type.
void read_python_call(const Definition& node, const Words& tensors, const Words& names,
                      UserFunction& function) {
  for (const char* key : {"include", "libraries", "flags"}) {
    if (node[key]) node[key].refuse("it has no effect on Python; remove this key");
  }
  for (const Definition& item : node["args"].items()) {
    const std::string written(trim(item.text()));
    function.call.args.push_back(contains(names, written)
                                     ? native::Arg{native::Arg::Kind::scalar, written, written}
                                     : read_function_arg(item, tensors, names));
  }
  for (const Definition& item : node["returns"].items()) {
    if (function.kind == "check") {
      item.refuse("a check returns True or False; remove this key");
    } else if (!contains(tensors, item.text())) {
      item.refuse(unknown_name("tensor", item.text(), tensors));
    } else if (!add_once(function.returns, item.text())) {
      item.refuse(item.text() + " is listed twice");
    }
  }
}

/// `node` is a map.
UserFunction read_function(const std::string& kind, const Definition& node,
                           const WorkloadDefinition& workload, const Words& names) {
  UserFunction function{kind, node.at(), {}, {std::string(trim(node["entry"].text()))}};
  native::UserCode& code = function.code;
  code.options = native::read_build_options(node, workload.folder);
  if (python::names_python_file(node)) {
    function.python = python::read_source(node["source"], workload.folder);
    code.file = function.python->path;
  } else if (const Definition source = node["source"]) {
    code.file = native::read_source_path(source, workload.folder);
    code.language = native::language_of(code.file);
    if (code.language != native::Language::c && code.language != native::Language::cpp)
      source.refuse("a " + kind + " runs on the CPU, so its name must end in .py, .c or .cpp");
  } else {
    node.refuse("`source` is missing; name the .py, .c or .cpp file that holds the " + kind);
  }
  if (function.call.entry.empty()) node.refuse("`entry` is missing; name the function to call");

  Words tensors;
  for (const TensorDefinition& tensor : workload.tensors) {
    tensors.push_back(tensor.name);
    if (kind == "check" && tensor.role == ASSAY_ROLE_IN_OUT)
      tensors.push_back(tensor.name + std::string(input_suffix));
  }
  if (function.python) {
    read_python_call(node, tensors, names, function);
    return function;
  }
  if (node["returns"]) node["returns"].refuse("only a Python function has this key");
  for (const Definition& item : node["args"].items())
    function.call.args.push_back(read_function_arg(item, tensors, names));
  return function;
}

std::string keys_for_outputs(const UserFunction& function) {
  return function.python && function.kind != "check" ? "`args` or `returns`" : "`args`";
}

/// The reference or the check.
std::optional<UserFunction> read_judge(const Definition& node, const WorkloadDefinition& workload,
                                       const Words& params) {
  if (!node) return std::nullopt;
  node.allow_only({call_keys.begin(), call_keys.end()});
  if (!node.is_map()) {
    node.refuse("write it as in {source: ref.c, entry: ref, args: [x, y]}");
    return std::nullopt;
  }
  UserFunction function = read_function(node.key(), node, workload, params);
  for (const TensorDefinition& tensor : workload.tensors) {
    if (tensor.role == ASSAY_ROLE_IN && contains(function.returns, tensor.name))
      node["returns"].refuse(tensor.name + " is an input; list the outputs");
  }
  if (node.key() == "check") function.call.result = native::Call::Result::integer;
  const auto is_output = [](const TensorDefinition& each) { return each.role != ASSAY_ROLE_IN; };
  if (std::ranges::none_of(workload.tensors, is_output)) {
    node.refuse("no tensor has the role out or in_out, so it has nothing to check; remove it");
  } else if (std::ranges::none_of(workload.tensors, [&](const TensorDefinition& each) {
               return is_output(each) && function.takes(each.name);
             })) {
    node.refuse("it takes no output; add one to " + keys_for_outputs(function));
  }
  return function;
}

void require_every_output_judged(const Definition& top, const WorkloadDefinition& workload) {
  for (const TensorDefinition& tensor : workload.tensors) {
    const auto takes_it = [&](const auto& judge) { return judge && judge->takes(tensor.name); };
    if (tensor.tolerance && takes_it(workload.check)) {
      top["tensors"][tensor.name]["tolerance"].refuse(
          "the check alone judges this output; remove this key, and test its error there");
    }
    if (tensor.role == ASSAY_ROLE_IN || takes_it(workload.reference) || takes_it(workload.check))
      continue;
    if (workload.reference) {
      top["reference"].refuse("it cannot write the output " + tensor.name + "; add that to " +
                              keys_for_outputs(*workload.reference));
    } else if (workload.check) {
      top["check"].refuse("it cannot see the output " + tensor.name + "; add that to `args`");
    }
  }
  if (workload.check && !workload.reference && workload.tolerance)
    top["tolerance"].refuse(
        "there is no reference for it to apply to; test the error in the check");
}

bool is_same_call(const UserFunction& one, const UserFunction& other) {
  const auto& written = &native::Arg::written;
  return one.code.file == other.code.file && one.call.entry == other.call.entry &&
         one.code.options.flags == other.code.options.flags && one.returns == other.returns &&
         std::ranges::equal(one.call.args, other.call.args, {}, written, written);
}

void read_generator(const Definition& node, size_t index, WorkloadDefinition& workload,
                    const Words& params) {
  Words names = params;
  const bool has_seed = add_once(names, "seed");
  const UserFunction function = read_function("generator", node, workload, names);
  TensorDefinition& tensor = workload.tensors[index];
  if (!function.takes(tensor.name))
    node.refuse("it cannot write " + tensor.name + "; add that to " + keys_for_outputs(function));
  std::vector<Generator>& all = workload.generators;
  auto found = std::ranges::find_if(
      all, [&](const Generator& each) { return is_same_call(each.function, function); });
  if (found == all.end()) found = all.insert(found, Generator{function});
  found->writes.push_back(index);
  found->takes_seed = has_seed && std::ranges::any_of(function.call.args, [](const auto& arg) {
                        return arg.is_scalar() && mentions(arg.text, "seed");
                      });
  tensor.fill.generator = static_cast<size_t>(found - all.begin());
}

void read_generators(const Definition& tensors, WorkloadDefinition& workload, const Words& params) {
  const auto fill_of = [&](size_t index) { return tensors[workload.tensors[index].name]["fill"]; };
  for (size_t index = 0; index < workload.tensors.size(); ++index) {
    if (fill_of(index)["source"] && workload.tensors[index].role != ASSAY_ROLE_OUT)
      read_generator(fill_of(index), index, workload, params);
  }
  for (Generator& generator : workload.generators) {
    for (size_t index = 0; index < workload.tensors.size(); ++index) {
      const TensorDefinition& tensor = workload.tensors[index];
      if (!generator.function.takes(tensor.name) || std::ranges::count(generator.writes, index) > 0)
        continue;
      generator.reads.push_back(index);
      if (tensor.role != ASSAY_ROLE_OUT && index < generator.writes.front()) continue;
      fill_of(generator.writes.front())
          .refuse(fmt::format(
              "it takes {0}, which is not an earlier input; to write {0} too, give it the same "
              "`fill`",
              tensor.name));
    }
  }
}

}  // namespace

WorkloadDefinition read_workload(const Definition& top, const std::string& folder,
                                 const Words& params) {
  top.allow_only({"description", "params", "constraints", "tensors", "flops", "bytes", "reference",
                  "check", "tolerance"});
  WorkloadDefinition workload;
  workload.folder = folder;
  for (const Definition& member : top["tensors"].members())
    workload.tensors.push_back(read_tensor(member, params));
  read_generators(top["tensors"], workload, params);
  for (const Definition& item : top["constraints"].items())
    workload.constraints.push_back(expression_of(item));
  workload.flops = expression_of(top["flops"]);
  workload.bytes = expression_of(top["bytes"]);
  workload.bytes.text = native::without_byte_units(workload.bytes.text);
  workload.tolerance = read_tolerance(top["tolerance"]);
  workload.reference = read_judge(top["reference"], workload, params);
  workload.check = read_judge(top["check"], workload, params);
  require_every_output_judged(top, workload);
  return workload;
}

bool UserFunction::takes(std::string_view tensor) const {
  return contains(returns, tensor) || std::ranges::any_of(call.args, [&](const native::Arg& arg) {
           return !arg.is_scalar() && arg.text == tensor;
         });
}

std::vector<const UserFunction*> WorkloadDefinition::functions() const {
  std::vector<const UserFunction*> all;
  all.reserve(generators.size() + 2);
  for (const Generator& generator : generators) all.push_back(&generator.function);
  if (reference) all.push_back(&*reference);
  if (check) all.push_back(&*check);
  return all;
}

bool mentions(const std::string& expression, const std::string& name) {
  for (std::string_view rest = expression; !rest.empty();) {
    const std::string_view word = native::first_word(rest.substr(rest[0] == '.' ? 1 : 0));
    if (word == name && rest[0] != '.') return true;
    rest.remove_prefix(word.size() + (word.empty() || rest[0] == '.' ? 1 : 0));
  }
  return false;
}

Words tensor_type_names() {
  Words names;
  for (const auto& known : dtype_names) names.emplace_back(known.first);
  names.insert(names.end(), {"tf32", "c64", "c128"});
  return names;
}

void require_name(const Definition& member, const Words& taken) {
  if (!native::is_identifier(member.key())) {
    member.refuse("a name is letters, digits and _, and does not start with a digit");
  } else if (contains(taken, member.key())) {
    member.refuse("that name has another meaning here; choose a different one");
  }
}

}  // namespace assay::own
