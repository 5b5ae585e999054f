#include "host/suite/own_part.hpp"

#include "common/files.hpp"
#include "host/abi/schema.hpp"

namespace assay::host {
namespace {

void add_files(const Node& node, const std::string& folder, Words& to) {
  if (const std::string path = path_from(folder, node.text); is_file(path))
    add_once(to, real_path(path));
  for (const NodePtr& item : node.items) add_files(*item, folder, to);
  for (const Node::Member& member : node.members) add_files(*member.value, folder, to);
}

}  // namespace

OwnPart read_own_part(const Reader& reader, const Node& map, const Words& host_keys) {
  Node keys = map;
  std::erase_if(keys.members, [&](const Node::Member& member) {
    const std::string& key = member.key.text;
    return key == "name" || key == "folder" || contains(host_keys, key);
  });
  const LocatedText name = reader.scalar(map.find("name")).value_or(LocatedText{"", map.at});
  if (map.find("name") != nullptr && !keys.members.empty() && !is_plain_name(name.text)) {
    reader.refuse(*map.find("name"),
                  "use only letters, digits and _ - . +, because the name is part of case ids");
  }
  const std::string folder = reader.scalar(map.find("folder")).value_or(LocatedText{".", {}}).text;
  return {name, share(std::move(keys)), real_path(path_from(map.at.folder(), folder))};
}

Value definition_of(const Node& node) {
  Value defined = Value::Map{{"at", node.at.text()}};
  if (node.is(Node::Kind::scalar)) defined.set("text", node.text);
  if (node.is(Node::Kind::list)) {
    Value::List items;
    for (const NodePtr& item : node.items) items.push_back(definition_of(*item));
    defined.set("items", std::move(items));
  }
  if (node.is(Node::Kind::map)) {
    Value::Map members;
    for (const auto& [key, value] : node.members) {
      members.emplace_back(key.text, definition_of(*value)).second.set("key_at", key.at.text());
    }
    defined.set("members", std::move(members));
  }
  return defined;
}

Value as_text_tree(const Node& node) {
  switch (node.kind) {
    case Node::Kind::scalar: return node.text;
    case Node::Kind::list: {
      Value::List items;
      for (const NodePtr& item : node.items) items.push_back(as_text_tree(*item));
      return items;
    }
    case Node::Kind::map: {
      Value::Map members;
      for (const auto& [key, value] : node.members)
        members.emplace_back(key.text, as_text_tree(*value));
      return members;
    }
    default: return {};
  }
}

Value own_part_to_value(const OwnPart& part) {
  Value written = Value::Map{{"name", part.name.text}, {"folder", part.folder}};
  for (const auto& [key, value] : part.keys->members) written.set(key.text, as_text_tree(*value));
  return written;
}

Words files_named_by(const OwnPart& part) {
  Words files;
  add_files(*part.keys, part.folder, files);
  return files;
}

}  // namespace assay::host
