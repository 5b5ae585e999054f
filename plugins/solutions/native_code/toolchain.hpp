// The compiler that builds a source into a shared library, and what it is told.
#pragma once

#include <string>

#include "code.hpp"

namespace assay::native {

enum class Language { c, cpp, cuda, hip };

/// The files of one build.
struct BuildFiles {
  std::string unit;     ///< What is compiled.
  std::string exports;  ///< The linker's version script.
  std::string headers;  ///< Where the compiler lists what it has read.
  std::string library;
};

class Toolchain {
 public:
  /// Throws Unavailable if there is no compiler for the code's language. It keeps the reference.
  explicit Toolchain(const Code& code);

  Language language() const { return language_; }
  const Words& program() const { return program_; }
  const Words& library_folders() const { return library_folders_; }

  /// The linker lists its inputs on standard output.
  Words command(const BuildFiles& files) const;
  /// All but the files that the code depends on: the compiler, its environment and the processor.
  std::string identity() const;

 private:
  void add_for_linker(Words& command, const Words& flags) const;

  const Code& code_;
  Language language_;
  Words program_;
  Words library_folders_;
};

}  // namespace assay::native
