// Other people's text in Markdown. A backslash does not stop GitHub from making a link of an
// address, a @name or a #number. Code does, so all that is not a plain word is set as code.
#pragma once

#include <string>

#include "common/words.hpp"

namespace assay::markdown {

std::string code(std::string_view raw);
std::string code_block(const Words& lines);

/// Sentences, on one line. A phrase in backticks stays one piece of code.
std::string prose(std::string_view text);

/// Of cells that are Markdown already.
std::string table_row(std::initializer_list<std::string> cells);

}  // namespace assay::markdown
