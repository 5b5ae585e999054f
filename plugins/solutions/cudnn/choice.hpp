// One of cuDNN's engines with a value for each of its knobs, and the name that these give it.
#pragma once

#include <charconv>
#include <map>

#include "descriptor.hpp"

namespace assay::cudnn {

struct Choice {
  int64_t engine = 0;
  std::map<int64_t, int64_t> knobs;  ///< By cudnnBackendKnobType_t.

  /// Such as "e23k2v1k14v3": engine 23, with knob 2 at 1 and knob 14 at 3.
  std::string name() const {
    std::string text = fmt::format("e{}", engine);
    for (const auto& [type, value] : knobs) text += fmt::format("k{}v{}", type, value);
    return text;
  }

  static Choice named(const std::string& text) {
    const char* at = text.c_str();
    const auto take = [&](char letter, int64_t& number) {
      if (*at != letter) return false;
      at = std::from_chars(at + 1, text.c_str() + text.size(), number).ptr;
      return true;
    };
    Choice choice;
    take('e', choice.engine);
    for (int64_t type = 0; take('k', type);) take('v', choice.knobs[type]);
    if (choice.name() == text) return choice;
    throw Invalid("the knob engine takes a name such as e23k2v1, not " + text);
  }
};

}  // namespace assay::cudnn
