// Data by key, on a shelf in the user's cache folder. What is damaged, or cannot be written, is a
// miss.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace assay::host {

std::optional<std::string> load_cached(const std::string& shelf, std::string_view key);
void store_cached(const std::string& shelf, std::string_view key, std::string_view data);

/// A plain file on the shelf, for other programs to read. Nothing checks it for damage.
std::optional<std::string> find_cached_file(const std::string& shelf, const std::string& name);
void store_cached_file(const std::string& shelf, const std::string& name, std::string_view entry);

}  // namespace assay::host
