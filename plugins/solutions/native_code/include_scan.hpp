// Finds the user's files that a source depends on, where no compiler can be asked: while a suite is
// read, which must run nothing of the user's, and for a device's run-time compiler, which lists
// none. It follows every #include, whatever #if it is under, into every folder that has such a
// file. So it finds too many files rather than too few.
#pragma once

#include <map>
#include <string>

#include "user_code.hpp"

namespace assay::native {

struct IncludeScan {
  std::map<std::string, std::string> stamps;  ///< Each file's path, and its file_stamp.
  std::string hash;                           ///< Of their paths and contents.
  Words folders;                              ///< Where <headers> are looked for.
  /// A macro names a header, so the scan took every header in the folders that it met.
  bool has_computed_include = false;
  /// The build reads a file that neither this scan nor a compiler can list, as .incbin does.
  bool has_unlisted_input = false;

  /// Call it after compiling. Throws Failed if one of the files has changed since the scan.
  void require_unchanged() const;
};

IncludeScan scan_includes(const UserCode& code);

/// Call it while defining. It tells the host the code's headers and libraries, so that an edit to
/// one stops --resume and outdates --tuned.
void report_sources(const UserCode& code);
/// The same for one file. Call it while defining or posing.
void report_source(const std::string& path);

}  // namespace assay::native
