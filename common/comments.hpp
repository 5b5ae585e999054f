// The comments of C-like languages.
#pragma once

#include <string>
#include <string_view>

namespace assay {

/// Good enough for a scan: it also takes a // or /* within a string for a comment.
std::string without_comments(std::string_view text);

}  // namespace assay
