// Small operations on text. None depends on the locale.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

using Words = std::vector<std::string>;

std::string lower(std::string_view text);

std::string_view trim(std::string_view text);

/// A separator at the very end starts no further part.
Words split(std::string_view text, char separator);

std::string join(const Words& words, std::string_view separator = ", ");

bool contains(const Words& words, std::string_view word);

/// Returns whether it was new.
bool add_once(Words& words, std::string_view word);

/// In quotes, and cut short if it is long.
std::string in_quotes(std::string_view text);

/// "1 case", "2 cases".
std::string counted(uint64_t count, std::string_view noun);

/// `unknown key "treshold"; did you mean "threshold"?`, or else with the known names listed.
std::string unknown_name(std::string_view what, std::string_view name, const Words& known);

/// Only `*` and `?` are special.
bool matches_glob(std::string_view pattern, std::string_view text);

}  // namespace assay
