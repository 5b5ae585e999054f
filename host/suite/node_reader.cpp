#include "host/suite/node_reader.hpp"

namespace assay::host {
namespace {

std::string found(const Node& node) {
  switch (node.kind) {
    case Node::Kind::scalar: return in_quotes(node.text);
    case Node::Kind::list: return "a list";
    case Node::Kind::map: return "a map";
    default: return "nothing";
  }
}

}  // namespace

const Node& Reader::map(const Member* member) const {
  static const Node none;
  if (member == nullptr || member->value->is(Node::Kind::empty)) return none;
  if (member->value->is(Node::Kind::map)) return *member->value;
  refuse(*member,
         "expected keys with values, as in {key: value}, and found " + found(*member->value));
  return none;
}

const Node& Reader::map(const Member* member, const Words& known) const {
  const Node& node = map(member);
  check_keys(node, known);
  return node;
}

void Reader::check_keys(const Node& map, const Words& known) const {
  for (const Member& member : map.members) {
    if (!contains(known, member.key.text)) {
      diagnostics_.error(member.key.at, unknown_name("key", member.key.text, known));
    }
  }
}

std::vector<Reader::Member> Reader::items(const Member* member) const {
  if (member == nullptr) return {};
  if (!member->value->is(Node::Kind::list)) return {*member};
  if (member->value->items.empty())
    refuse(*member, "the list is empty; fill it, or remove the key");
  std::vector<Member> each;
  for (const NodePtr& item : member->value->items) each.push_back({member->key, item});
  return each;
}

std::optional<LocatedText> Reader::scalar(const Member* member) const {
  if (member == nullptr) return std::nullopt;
  const Node& node = *member->value;
  if (node.is(Node::Kind::scalar)) return LocatedText{node.text, node.at};
  refuse(*member, "expected a single value, and found " + found(node));
  return std::nullopt;
}

std::vector<LocatedText> Reader::scalars(const Member* member) const {
  std::vector<LocatedText> each;
  for (const Member& item : items(member)) {
    if (auto written = scalar(&item)) each.push_back(std::move(*written));
  }
  return each;
}

uint64_t CountParser::operator()(std::string_view text) const {
  const int64_t count = parse_integer(text, counting);
  const std::string is_not = ", not " + std::to_string(count);
  if (std::cmp_less(count, least))
    throw Invalid("it must be at least " + std::to_string(least) + is_not);
  if (std::cmp_greater(count, most))
    throw Invalid("it must be at most " + std::to_string(most) + is_not);
  return static_cast<uint64_t>(count);
}

}  // namespace assay::host
