#include "wgsl_interface.hpp"

#include <map>

#include <fmt/core.h>

#include <assay/error.hpp>

namespace assay::wgpu {
namespace {

Binding binding_of(std::string_view head) {
  const auto has = [&](std::string_view part) { return head.find(part) != std::string_view::npos; };
  if (has("var<storage,read_write")) return Binding::read_write;
  if (has("var<storage")) return Binding::read;
  if (has("var<uniform")) return Binding::uniform;
  throw Invalid("only storage and uniform buffers can be bound, which this is not: " +
                std::string(head));
}

/// It has a `dtype` if its type is a scalar, or for a buffer an array of them.
Value parameter_of(const TypedName& declared, bool is_buffer) {
  Value parameter = Value::Map{{"name", declared.name}, {"buffer", is_buffer}};
  std::string_view type = declared.type;
  if (is_buffer && type.starts_with("array<")) type = type.substr(6, type.find_first_of(",>") - 6);
  if (type.size() == 3 && names_type(type)) parameter.set("dtype", type);
  return parameter;
}

/// A uniform stands for its members, less any padding at the end. Null unless they are all scalars.
Value parameters_of(const Declarations& source,
                    const std::map<uint32_t, const Declaration*>& bound) {
  Value::List parameters;
  for (const auto& [number, variable] : bound) {
    const TypedName declared(variable->name + variable->after_name);
    if (binding_of(variable->head) != Binding::uniform) {
      parameters.push_back(parameter_of(declared, true));
      continue;
    }
    Words members = source.members_of(declared.type);
    if (members.empty()) members.push_back(variable->name + variable->after_name);
    while (members.size() > 1 &&
           (members.back().starts_with('_') || members.back().starts_with("pad")))
      members.pop_back();
    for (const std::string& member : members) {
      parameters.push_back(parameter_of(TypedName(member), false));
      if (member.starts_with('@') || !parameters.back().has("dtype")) return {};
    }
  }
  return parameters;
}

}  // namespace

Interface interface_of(const Declarations& source, std::string_view entry) {
  Interface found;
  if (const Declaration* function = source.find("fn", entry))
    found.workgroup_size = arguments_of("@workgroup_size(", function->head);
  std::map<uint32_t, const Declaration*> bound;
  bool is_ambiguous = false;  // Where entries declare one binding twice, either may be this one's.
  for (const Declaration& each : source.all) {
    if (each.head.find("@binding(") == std::string::npos) continue;
    if (number_of("@group(", each.head) != 0) throw Invalid("put every buffer in @group(0)");
    const uint32_t number = number_of("@binding(", each.head);
    const auto [first, is_new] = bound.emplace(number, &each);
    is_ambiguous |= !is_new;
    if (binding_of(first->second->head) != binding_of(each.head))
      throw Invalid(fmt::format("@binding({}) is declared in two ways; keep one", number));
  }
  for (const auto& [number, variable] : bound) {
    if (number != found.bindings.size()) {
      throw Invalid(
          fmt::format("there is no @binding({}); number the buffers from 0, in the order "
                      "of the arguments",
                      found.bindings.size()));
    }
    found.bindings.push_back(binding_of(variable->head));
  }
  if (!is_ambiguous) found.parameters = parameters_of(source, bound);
  return found;
}

}  // namespace assay::wgpu
