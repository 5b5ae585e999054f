// Values as JSON. This header alone needs nlohmann/json, which is slow to compile.
#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include <assay/value.hpp>

namespace assay {

using Json = nlohmann::ordered_json;

inline Json as_json(const Value& value) {
  switch (value.type()) {
    case ASSAY_VALUE_BOOL: return value.flag();
    case ASSAY_VALUE_SIGNED: return value.integer();
    case ASSAY_VALUE_UNSIGNED: return value.count();
    case ASSAY_VALUE_REAL: return value.real();
    case ASSAY_VALUE_TEXT: return value.text();
    case ASSAY_VALUE_LIST: {
      Json::array_t items;
      items.reserve(value.list().size());
      for (const Value& item : value.list()) items.push_back(as_json(item));
      return items;
    }
    case ASSAY_VALUE_MAP: {
      Json::object_t members;
      members.reserve(value.map().size());
      for (const auto& [key, member] : value.map()) members.emplace_back(key, as_json(member));
      return members;
    }
    default: return nullptr;
  }
}

/// On one line, unless it is `indented`. Bytes that are not UTF-8 become U+FFFD, and NaN null.
inline std::string json_text(const Value& value, bool indented = false) {
  return as_json(value).dump(indented ? 2 : -1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace assay
