// Compiled code in the user's cache folder. What is damaged, or cannot be written, is a miss.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace assay::host {

std::optional<std::string> load_compiled(std::string_view key);
void store_compiled(std::string_view key, std::string_view code);

}  // namespace assay::host
