#include "declarations.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "tokens.hpp"

namespace assay::d3d12 {
namespace {

struct Variable {
  Words modifiers{};
  std::string type{};
  std::string element{};  ///< The type's template argument.
  std::string name{};
  std::vector<uint32_t> lengths{};  ///< 0 for one that is no plain number.
  std::optional<uint32_t> number{};
  uint32_t space = 0;
};
using Variables = std::vector<Variable>;

/// Reads the declarations of a source, and skips its functions.
class DeclarationParser {
 public:
  explicit DeclarationParser(Words tokens) : tokens_(std::move(tokens)) {
    while (!peek().empty()) block(globals);
  }

  Variables globals;
  /// A struct's or a cbuffer's members. A typedef has one.
  std::map<std::string, Variables> types;

 private:
  std::string_view peek() const {
    return at_ < tokens_.size() ? std::string_view(tokens_[at_]) : std::string_view();
  }
  std::string next() { return at_ < tokens_.size() ? tokens_[at_++] : ""; }
  bool accept(std::string_view token) {
    if (peek() != token) return false;
    ++at_;
    return true;
  }

  /// Stops before one of the signs, outside all brackets that open on the way.
  void skip_to(std::string_view signs) {
    while (!peek().empty() && signs.find(peek()[0]) == std::string_view::npos) {
      if (std::string_view("([{").find(next()[0]) == std::string_view::npos) continue;
      skip_to(")]}");
      next();
    }
  }
  void skip_past(std::string_view signs) {
    skip_to(signs);
    next();
  }

  void block(Variables& found) {
    while (!peek().empty() && !accept("}")) statement(found);
  }

  void statement(Variables& found) {
    if (accept(";")) return;
    if (accept("[")) return skip_past("]");
    if (accept("template")) return skip_past(">");
    if (accept("namespace")) {
      skip_past("{");
      return block(found);
    }
    if (accept("cbuffer")) {
      Variable buffer = declarator({.type = "ConstantBuffer"});
      buffer.element = "cbuffer " + buffer.name;
      if (accept("{")) block(types[buffer.element]);
      return found.push_back(std::move(buffer));
    }
    const Variable typed = type();
    do {
      if (peek() == ";") return;
      Variable variable = declarator(typed);
      if (peek() == "(") {
        skip_to(";{");
        if (accept("{")) skip_past("}");
        return;
      }
      skip_to(",;}");
      if (contains(variable.modifiers, "typedef")) {
        if (variable.name != variable.type) types[variable.name] = {variable};
      } else {
        found.push_back(std::move(variable));
      }
    } while (accept(","));
  }

  Variable type() {
    static const Words modifiers = split(
        "column_major const export extern globallycoherent groupshared inline precise row_major "
        "shared static typedef uniform volatile",
        ' ');
    Variable typed;
    while (contains(modifiers, peek())) typed.modifiers.push_back(next());
    typed.type = next();
    if (typed.type == "unsigned" && peek().starts_with("int")) typed.type = "u" + next();
    if (typed.type == "struct") {
      typed.type = peek() == "{" ? std::to_string(at_) : next();
      if (peek() == ":") skip_to("{");
      if (accept("{")) block(types[typed.type]);
    } else if (accept("<")) {
      typed.element = next();
      skip_past(">");
      accept(">");
    }
    return typed;
  }

  Variable declarator(Variable variable) {
    variable.name = next();
    while (accept("[")) {
      const std::optional<uint32_t> length = number_after("", peek());
      if (length) next();
      variable.lengths.push_back(peek() == "]" ? length.value_or(0) : 0);
      skip_past("]");
    }
    while (accept(":")) {
      next();  // register, packoffset or a semantic.
      if (!accept("(")) continue;
      for (std::string part = lower(next()); !part.empty() && part != ")"; part = lower(next())) {
        if (const auto space = number_after("space", part)) variable.space = *space;
        if (const auto number = number_after(part.substr(0, 1), part)) variable.number = number;
      }
    }
    return variable;
  }

  Words tokens_;
  size_t at_ = 0;
};

/// A source that does not compile may have types that hold themselves.
constexpr int deepest_type = 16;

struct Types {
  const std::map<std::string, Variables>& members;
  bool has_16_bit_types;

  bool holds_array(const std::string& type, int depth = 0) const {
    const auto found = members.find(type);
    return found != members.end() && depth < deepest_type &&
           std::ranges::any_of(found->second, [&](const Variable& member) {
             return !member.lengths.empty() || holds_array(member.type, depth + 1);
           });
  }

  void add_constants(const Variable& variable, std::vector<Constant>& to, int depth = 0) const {
    if (contains(variable.modifiers, "static")) return;
    const auto numeric = numeric_type(variable.type, has_16_bit_types);
    const uint32_t length = variable.lengths.size() == 1 ? variable.lengths[0] : 0;
    const bool is_single = variable.lengths.empty();
    if (numeric && (is_single || (length > 0 && length <= 4096))) {
      add_member(to, variable.name, *numeric, 0, length);
    } else if (is_single && members.contains(variable.type) && depth < deepest_type) {
      for (const Variable& member : members.at(variable.type)) add_constants(member, to, depth + 1);
    } else {
      to.push_back({variable.name, ""});
    }
  }
};

std::optional<RegisterType> register_type_of(const std::string& type) {
  if (type == "ConstantBuffer") return RegisterType::constants;
  if (type == "StructuredBuffer" || type == "ByteAddressBuffer") return RegisterType::read;
  if (type == "RWStructuredBuffer" || type == "RWByteAddressBuffer")
    return RegisterType::read_write;
  return std::nullopt;
}

/// One that names no register gets the lowest that is free, as it would if all were used.
void assign_registers(std::vector<Resource>& resources, const std::vector<bool>& is_numbered) {
  std::set<std::tuple<RegisterType, uint32_t, uint32_t>> taken;
  for (const bool numbered : {true, false}) {
    for (size_t at = 0; at < resources.size(); ++at) {
      if (is_numbered[at] != numbered) continue;
      Resource& each = resources[at];
      while (!taken.emplace(each.type, each.space, each.number).second && !numbered) ++each.number;
    }
  }
}

}  // namespace

Declarations declarations_in(std::string_view text, bool has_16_bit_types) {
  Words lines = split(text, '\n');
  std::erase_if(lines, [](const std::string& line) { return trim(line).starts_with('#'); });
  const DeclarationParser parsed(tokens_of(join(lines, "\n")));
  const Types types{parsed.types, has_16_bit_types};

  Declarations found;
  Resource loose{.name = "$Globals", .type = RegisterType::constants, .is_used = false};
  std::vector<bool> is_numbered;
  for (const Variable& variable : parsed.globals) {
    const std::optional<RegisterType> type = register_type_of(variable.type);
    if (contains(variable.modifiers, "groupshared")) {
      if (variable.lengths.size() > 1 || types.holds_array(variable.type))
        found.nested_shared_arrays.push_back(variable.name);
    } else if (type && !contains(variable.modifiers, "static")) {
      Resource resource{variable.name, *type, variable.space, variable.number.value_or(0), false};
      if (type == RegisterType::constants) {
        types.add_constants({.type = variable.element, .name = variable.name}, resource.constants);
      }
      found.resources.push_back(std::move(resource));
      is_numbered.push_back(variable.number.has_value());
    } else if (numeric_type(variable.type, has_16_bit_types)) {
      types.add_constants(variable, loose.constants);
    }
  }
  if (!loose.constants.empty()) {
    found.resources.insert(found.resources.begin(), std::move(loose));
    is_numbered.insert(is_numbered.begin(), false);
  }
  assign_registers(found.resources, is_numbered);
  return found;
}

std::vector<Resource> in_argument_order(const std::vector<Resource>& used,
                                        const std::vector<Resource>& declared) {
  const auto namesake = [](const std::vector<Resource>& list, const Resource& wanted) {
    return std::ranges::find_if(list, [&](const Resource& each) {
      return each.name == wanted.name && each.type == wanted.type;
    });
  };
  std::multimap<std::tuple<uint32_t, RegisterType, uint32_t>, const Resource*> ordered;
  for (const Resource& each : used) {
    const auto twin = namesake(declared, each);
    const Resource& placed = twin != declared.end() ? *twin : each;
    ordered.emplace(std::tuple(placed.space, placed.type, placed.number), &each);
  }
  for (const Resource& each : declared) {
    if (namesake(used, each) != used.end()) continue;
    for (const Constant& constant : each.constants) {
      if (constant.dtype.empty()) refuse_member(constant.name);
    }
    ordered.emplace(std::tuple(each.space, each.type, each.number), &each);
  }
  std::vector<Resource> all;
  all.reserve(ordered.size());
  for (const auto& [place, resource] : ordered) all.push_back(*resource);
  return all;
}

}  // namespace assay::d3d12
