#include "common/json.hpp"

#include <algorithm>

#include <assay/text.hpp>

#include "common/json_tree.hpp"

namespace assay {
namespace {

/// JSON escapes the ASCII control characters, but not DEL or those beyond ASCII.
bool may_steer_a_terminal(const std::string& json) {
  if (std::ranges::all_of(json, [](unsigned char byte) { return byte < 0x7f; })) return false;
  std::string line = json;
  std::erase(line, '\n');
  return printable(line) != line;
}

}  // namespace

std::string json_text(const Value& value, bool indented) {
  const nlohmann::ordered_json tree = json_tree(value);
  const auto dump = [&](bool as_ascii) {
    return tree.dump(indented ? 2 : -1, ' ', as_ascii,
                     nlohmann::ordered_json::error_handler_t::replace);
  };
  std::string json = dump(/*as_ascii=*/false);
  if (may_steer_a_terminal(json)) json = dump(/*as_ascii=*/true);
  return json;
}

}  // namespace assay
