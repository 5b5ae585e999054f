// Telling `assay explain` what the compiler made of a source.
#pragma once

#include <string>

#include "common/temporary_folder.hpp"
#include "user_code.hpp"

namespace assay::native {

/// They ask for remarks and line numbers, and change no instruction. `compiler` is its version.
Words report_flags(Language language, const std::string& compiler, const TemporaryFolder& folder);

/// Reports a build that had those flags and printed `messages`. Returns the path of the library's
/// copy, which stays for a profiler to read.
std::string report_build(const UserCode& code, const std::string& messages,
                         const std::string& library, const TemporaryFolder& folder);

}  // namespace assay::native
