// Quantities with their units, and text laid out in columns. Nothing here uses the locale.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

#include <assay/text.hpp>

namespace assay {

/// Three significant digits, or the whole part if that is longer: "0.0123", "12.3", "1234".
std::string short_number_text(double number);

/// In the first of `units`, each `step` times the one before, that needs at most three digits.
std::string scaled_text(double number, double step, std::initializer_list<const char*> units);

std::string time_text(double time_ns);

std::string bytes_text(uint64_t bytes);

/// The columns that printable text takes: two for the scripts of East Asia and for emoji.
size_t text_width(std::string_view text);

/// Any text as printable lines of at most `width` columns, broken at spaces where it has them.
std::vector<std::string> wrapped(std::string_view text, size_t width);

}  // namespace assay
