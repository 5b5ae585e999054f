// Files and folders, named by plain text. Failures throw Failed, with the path and the reason.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/descriptor.hpp"
#include "common/words.hpp"

namespace assay {

/// Stops soon after `limit_bytes`, so that the caller can tell that there was more.
std::string read_file(const std::string& path, uint64_t limit_bytes = UINT64_MAX);
std::optional<std::string> try_read_file(const std::string& path);
/// Replaces the contents in place. A new file is for this user alone.
void write_file(const std::string& path, std::string_view data);

bool exists(const std::string& path);
bool is_file(const std::string& path);
bool is_folder(const std::string& path);
/// Changes whenever the file does, even if its time is set back. Empty if it is no file.
std::string file_stamp(const std::string& path);

/// The paths in a folder that end with `suffix`, sorted. None if it cannot be read.
Words files_in(const std::string& folder, std::string_view suffix);
/// Makes its parents too.
void make_folder(const std::string& path, bool is_private = false);
/// Removes as much as it can, and follows no link.
void remove_tree(const std::string& path);

/// "." for a bare name.
std::string folder_of(const std::string& path);
/// Its name without the folder and the extension.
std::string stem_of(const std::string& path);
/// Its name without the folder.
std::string name_in(const std::string& path);
/// The relative path that leads from `folder` to `path`. Both are absolute.
std::string relative_path(const std::string& folder, const std::string& path);
/// `path`, taken from `folder` if it is relative.
std::string path_from(const std::string& folder, const std::string& path);
/// With no . or .. in it, and its links as they are.
std::string absolute_path(const std::string& path);
/// Absolute, with links resolved as far as it exists.
std::string real_path(const std::string& path);

/// Nothing if the variable is unset or empty.
std::optional<std::string> environment(const char* name);
/// A path among the kernel's files, under the folder that ASSAY_SYSTEM_ROOT names.
std::string system_path(const std::string& path);
/// As a shell would look for it. The result is relative if `name` or its entry of PATH is.
std::optional<std::string> find_program(const std::string& name);

}  // namespace assay
