#pragma once

#include <string>
#include <vector>

#include "common/words.hpp"

namespace assay::host {

/// Rows of cells in aligned columns, with the last column wrapped to fit 100. Any text is safe.
std::string in_columns(const std::vector<Words>& rows);

/// For a --format that is table or json. Throws InputError.
bool wants_json(const std::string& format);

}  // namespace assay::host
