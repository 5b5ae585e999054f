#include "tokens.hpp"

#include <algorithm>
#include <charconv>

namespace assay::d3d12 {

Words tokens_of(std::string_view text) {
  constexpr std::string_view letters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$";
  Words tokens;
  while (!(text = trim(text)).empty()) {
    size_t length = std::max<size_t>(text.find_first_not_of(letters), 1);
    if (text.front() == '"') length = std::min(text.find('"', 1), text.size()) + 1;
    tokens.emplace_back(text.substr(0, length));
    text.remove_prefix(tokens.back().size());
  }
  return tokens;
}

std::optional<uint32_t> number_after(std::string_view prefix, std::string_view token) {
  if (!token.starts_with(prefix)) return std::nullopt;
  token.remove_prefix(prefix.size());
  if (token.ends_with('u') || token.ends_with('U')) token.remove_suffix(1);
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(token.data(), token.data() + token.size(), number);
  if (error != std::errc{} || end != token.data() + token.size()) return std::nullopt;
  return number;
}

}  // namespace assay::d3d12
