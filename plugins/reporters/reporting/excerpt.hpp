// The part of a long message, such as a compiler's, that says what is wrong.
#pragma once

#include <string>
#include <string_view>

#include "common/words.hpp"

namespace assay::reporting {

/// Without blank lines, and with spaces for tabs.
Words lines_of(std::string_view message);

/// At most `most` of its lines, 2 or more: the first, and those from its first error on. Long lines
/// are cut, and a line stands for each run of lines that is left out.
Words excerpt(std::string_view message, size_t most);

/// The first line that reports an error, or else the first.
std::string error_line(std::string_view message);

}  // namespace assay::reporting
