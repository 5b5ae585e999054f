// The compiler that builds a source into a shared library, and its command line.
#pragma once

#include <string>

#include "user_code.hpp"

namespace assay::native {

struct Toolchain {
  Words program;  ///< Several words for one such as "ccache gcc".
  Words library_folders;
};

/// Throws Unavailable if there is no compiler for the code's language.
Toolchain find_toolchain(const UserCode& code);

/// The files of one build.
struct BuildFiles {
  std::string unit;          ///< What is compiled.
  std::string exports;       ///< The linker's version script.
  std::string dependencies;  ///< Where the compiler lists the files that it read.
  std::string library;
};

/// The linker lists its inputs on standard output.
Words compile_command(const Toolchain& toolchain, const UserCode& code, const BuildFiles& files);

/// What a build depends on besides its files: the compiler, its environment and the processor.
std::string build_settings(const Toolchain& toolchain, const UserCode& code);

}  // namespace assay::native
