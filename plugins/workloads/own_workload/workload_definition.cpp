#include "workload_definition.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <assay/dtype.hpp>

#include "native_code/source_text.hpp"

namespace assay::own {
namespace {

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

FillDefinition read_fill(const Definition& node) {
  if (node.is_map()) node.allow_only({"uniform", "constant", "file", "vary"});
  const Words kinds{"uniform", "constant", "file"};
  if (std::ranges::count_if(kinds, [&](const auto& kind) { return bool(node[kind]); }) != 1) {
    node.refuse("expected one of {uniform: [LOW, HIGH]}, {constant: VALUE} and {file: X.npy}");
    return {};
  }
  FillDefinition fill{{},
                      expression_of(node["constant"]),
                      expression_of(node["file"]),
                      expression_of(node["vary"])};
  if (const Definition ends = node["uniform"]) {
    for (const Definition& end : ends.items()) fill.uniform.push_back(expression_of(end));
    if (fill.uniform.size() != 2) ends.refuse("expected two numbers, as in [-1, 1]");
    if (node["vary"]) node["vary"].refuse("uniform inputs vary already; remove this key");
  }
  return fill;
}

std::optional<ToleranceDefinition> read_tolerance(const Definition& node) {
  if (!node) return std::nullopt;
  node.allow_only({"relative", "absolute"});
  return {{node.at(), expression_of(node["relative"]), expression_of(node["absolute"])}};
}

TensorDefinition read_tensor(const Definition& node, const Words& params) {
  Words taken = params;
  taken.insert(taken.end(), {"stream", "workspace", "state"});
  require_name(node, taken);
  node.allow_only({"role", "dtype", "shape", "fill", "tolerance"});
  TensorDefinition tensor{node.key(), node.at(), read_role(node)};
  tensor.dtype = {node["dtype"].text(contains(params, "dtype") ? "dtype" : "f32"),
                  (node["dtype"] ? node["dtype"] : node).place()};

  if (!node["shape"]) node.refuse("`shape` is missing; write it as in [rows, columns]");
  for (const Definition& size : node["shape"].items())
    tensor.shape.push_back({size.text("1"), size.place()});
  if (tensor.shape.size() > ASSAY_MAX_RANK)
    node["shape"].refuse("a tensor has at most 8 dimensions");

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

/// `node` is a map.
UserFunction read_function(const Definition& node, const WorkloadDefinition& workload,
                           const Words& params) {
  UserFunction function{node.at(), {}, {std::string(trim(node["entry"].text()))}};
  native::UserCode& code = function.code;
  code.options = native::read_build_options(node, workload.folder);
  if (const Definition source = node["source"]) {
    code.file = native::read_source_path(source, workload.folder);
    code.language = native::language_of(code.file);
    if (code.language != native::Language::c && code.language != native::Language::cpp)
      source.refuse("a " + node.key() + " runs on the CPU, so its name must end in .c or .cpp");
  } else {
    node.refuse("`source` is missing; name the .c or .cpp file that holds the " + node.key());
  }
  if (function.call.entry.empty()) node.refuse("`entry` is missing; name the function to call");

  const Value scope = Value::Map{
      {"params", Value::list_of(params)}, {"knobs", Value::List{}}, {"facts", Value::List{}}};
  Words tensors;
  for (const TensorDefinition& tensor : workload.tensors) tensors.push_back(tensor.name);
  for (const Definition& item : node["args"].items()) {
    const native::Arg& arg = function.call.args.emplace_back(native::read_arg(item, scope));
    if (arg.is_scalar() && dtype_bytes(arg.dtype) == 2) {
      item.refuse("C has no " + dtype_name(arg.dtype) + "; pass f64 instead");
    } else if (!arg.is_scalar() && !arg.text.empty() && !contains(tensors, arg.text)) {
      item.refuse(fmt::format("{}. A scalar is written \"i64:{}\"",
                              unknown_name("tensor", arg.text, tensors), arg.text));
    }
  }
  return function;
}

void read_reference(const Definition& node, WorkloadDefinition& workload, const Words& params) {
  node.allow_only({"source", "entry", "args", "include", "libraries", "flags"});
  if (!node.is_map())
    return node.refuse("write it as in {source: ref.c, entry: ref, args: [x, y]}");
  const native::Call& call = workload.reference.emplace(read_function(node, workload, params)).call;
  bool has_output = false;
  for (const TensorDefinition& tensor : workload.tensors) {
    if (tensor.role == ASSAY_ROLE_IN) continue;
    has_output = true;
    if (std::ranges::count(call.args, tensor.name, &native::Arg::text) == 0)
      node.refuse("it cannot write the output " + tensor.name + "; add that to `args`");
  }
  if (!has_output)
    node.refuse("no tensor has the role out or in_out, so it has nothing to check; remove it");
}

}  // namespace

WorkloadDefinition read_workload(const Definition& top, const std::string& folder,
                                 const Words& params) {
  top.allow_only({"description", "params", "tensors", "flops", "bytes", "reference", "tolerance"});
  WorkloadDefinition workload;
  workload.folder = folder;
  for (const Definition& member : top["tensors"].members())
    workload.tensors.push_back(read_tensor(member, params));
  workload.flops = expression_of(top["flops"]);
  workload.bytes = expression_of(top["bytes"]);
  workload.bytes.text = native::without_byte_units(workload.bytes.text);
  workload.tolerance = read_tolerance(top["tolerance"]);
  if (top["reference"]) read_reference(top["reference"], workload, params);
  return workload;
}

void require_name(const Definition& member, const Words& taken) {
  if (!native::is_identifier(member.key())) {
    member.refuse("a name is letters, digits and _, and does not start with a digit");
  } else if (contains(taken, member.key())) {
    member.refuse("that name has another meaning here; choose a different one");
  }
}

}  // namespace assay::own
