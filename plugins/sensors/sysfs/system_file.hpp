// The kernel's small files under /sys and /proc. Any may be missing, forbidden or nonsense, and
// then it reads as nothing.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/files.hpp"
#include "common/words.hpp"

namespace assay::sysfs {

using Reading = std::optional<double>;

/// Stays open, so that a reading costs one system call.
class SystemFile {
 public:
  SystemFile() = default;
  explicit SystemFile(const std::string& path);

  bool is_open() const { return descriptor_.is_open(); }
  /// All that it holds now. Valid until the next reading.
  std::string_view bytes();
  /// The one integer that it holds, in units of `unit`.
  Reading number(double unit = 1);
  /// From millidegrees. Nothing for what no chip has, which a broken or unconnected sensor gives.
  Reading temperature_c();

 private:
  Descriptor descriptor_;
  std::string buffer_;
};

using SystemFiles = std::vector<SystemFile>;

/// A folder whose files are opened when they are first asked for, and then stay open.
class SystemFolder {
 public:
  /// With an empty path it has no files.
  explicit SystemFolder(std::string path) : path_(std::move(path)) {}

  const std::string& path() const { return path_; }
  SystemFile& operator[](const std::string& name);

 private:
  std::string path_;
  std::map<std::string, SystemFile> files_;
};

/// Read once, and trimmed.
std::string text_in(const std::string& path);
/// Empty if it is no link.
std::string target_of(const std::string& link);
/// The names in a folder that match a glob, sorted.
Words names_in(const std::string& folder, std::string_view pattern = "*");
/// The same as whole paths.
Words paths_in(const std::string& folder, std::string_view pattern = "*");

/// Nothing unless the whole text is one.
Reading integer_of(std::string_view text);
/// Removes the next word from `text`, and returns it.
std::string_view take_word(std::string_view& text);
/// The word that follows `key`, on the line that starts with it.
std::string_view word_after(std::string_view text, std::string_view key);

/// Drivers give 0 for many a thing that they do not know.
inline Reading positive(Reading reading) { return reading > 0 ? reading : std::nullopt; }
/// Nothing unless all can be read: a part of a sum would pass for the whole.
Reading total(SystemFiles& files);

}  // namespace assay::sysfs
