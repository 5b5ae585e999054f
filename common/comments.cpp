#include "common/comments.hpp"

#include <algorithm>

namespace assay {

std::string without_comments(std::string_view text) {
  std::string code;
  for (size_t at = 0; at < text.size();) {
    if (text.substr(at, 2) == "//") {
      at = text.find('\n', at);
    } else if (text.substr(at, 2) == "/*") {
      at = std::min(text.find("*/", at + 2), text.size()) + 2;
      code += ' ';
    } else {
      code += text[at++];
    }
  }
  return code;
}

}  // namespace assay
