#include "host/suite/overrides.hpp"

#include "host/suite/yaml.hpp"

namespace assay::host {
namespace {

Node::Member member_of(const std::string& key, const std::string& text, const Position& at) {
  return {{key, at}, share({Node::Kind::scalar, at, text})};
}

Node::Member member_of(const std::string& key, const Words& texts, const Position& at) {
  Node list{Node::Kind::list, at};
  for (const std::string& text : texts) {
    list.items.push_back(share({Node::Kind::scalar, at, std::string(trim(text))}));
  }
  return {{key, at}, share(std::move(list))};
}

/// KEY=VALUE
Node::Member read_assignment(const std::string& flag, const std::string& text,
                             Diagnostics& diagnostics) {
  const Position at = Position::of(flag + " " + text);
  const size_t equals = text.find('=');
  if (equals == std::string::npos || equals == 0) throw InputError(at, "expected KEY=VALUE");
  return {{text.substr(0, equals), at}, parse_flag_value(text.substr(equals + 1), at, diagnostics)};
}

/// Dots in the key reach into maps.
void put_at_path(Node& map, Node::Member member) {
  const size_t dot = member.key.text.find('.');
  if (dot == std::string::npos) return map.put(member);
  const LocatedText outer{member.key.text.substr(0, dot), member.key.at};
  member.key.text.erase(0, dot + 1);
  const Node::Member* existing = map.find(outer.text);
  Node inner = existing != nullptr ? *existing->value : Node{Node::Kind::map, outer.at};
  put_at_path(inner, std::move(member));
  map.put({outer, share(std::move(inner))});
}

}  // namespace

NodePtr overrides_from(const SuiteFlags& flags, Diagnostics& diagnostics) {
  Node top{Node::Kind::map, {}};
  for (const std::string& text : flags.assignments) {
    put_at_path(top, read_assignment("--set", text, diagnostics));
  }
  const auto put_flag = [&](const char* flag, const char* key, const auto& value) {
    if (!value.empty()) top.put(member_of(key, value, Position::of(flag)));
  };
  put_flag("--preset", "preset", flags.preset);
  put_flag("--max-workspace", "max_workspace", flags.max_workspace);
  put_flag("--backend", "backends", flags.backends);
  put_flag("--device", "devices", flags.devices);
  return share(std::move(top));
}

Node::Member params_from(const Words& params, Diagnostics& diagnostics) {
  const Position at = Position::of("--param");
  Node grid{Node::Kind::map, at};
  for (const std::string& text : params) {
    const Node::Member param = read_assignment("--param", text, diagnostics);
    if (grid.find(param.key.text) != nullptr) {
      diagnostics.error(param.key.at, "it is given twice; for several values write KEY=[1,2]");
    }
    grid.put(param);
  }
  return {{"params", at}, share(std::move(grid))};
}

NodePtr single_workload_suite(const std::string& workload, const Words& params,
                              Diagnostics& diagnostics) {
  const Position at = Position::of("--workload");
  Node entry{Node::Kind::map, at};
  entry.put(member_of("workload", workload, at));
  entry.put(params_from(params, diagnostics));

  Node top{Node::Kind::map, at};
  top.put(member_of("name", workload, at));
  top.put({{"benchmarks", at}, share(std::move(entry))});
  return share(std::move(top));
}

}  // namespace assay::host
