#include "choice.hpp"

#include <charconv>

#include <fmt/core.h>

#include <assay/error.hpp>

namespace assay::cudnn {

std::string Choice::name() const {
  std::string text = fmt::format("e{}", engine);
  for (const auto& [type, value] : knobs) text += fmt::format("k{}v{}", type, value);
  return text;
}

Choice Choice::named(const std::string& text) {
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

}  // namespace assay::cudnn
