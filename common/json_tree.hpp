// A Value as nlohmann's tree, for its writers. This header is slow to compile: include it rarely.
#pragma once

#include <nlohmann/json.hpp>

#include <assay/value.hpp>

namespace assay {

inline nlohmann::ordered_json json_tree(const Value& value) {
  using Json = nlohmann::ordered_json;
  switch (value.type()) {
    case ASSAY_VALUE_BOOL: return value.flag();
    case ASSAY_VALUE_SIGNED: return value.integer();
    case ASSAY_VALUE_UNSIGNED: return value.count();
    case ASSAY_VALUE_REAL: return value.real();
    case ASSAY_VALUE_TEXT: return value.text();
    case ASSAY_VALUE_LIST: {
      Json::array_t items;
      items.reserve(value.list().size());
      for (const Value& item : value.list()) items.push_back(json_tree(item));
      return items;
    }
    case ASSAY_VALUE_MAP: {
      Json::object_t members;  // It is a vector, so appending to it looks for no equal key.
      members.reserve(value.map().size());
      for (const auto& [key, member] : value.map()) members.emplace_back(key, json_tree(member));
      return members;
    }
    default: return nullptr;
  }
}

}  // namespace assay
