// A user's file of code and how to build it, as a suite states them.
#pragma once

#include <string>

#include "common/definer.hpp"

namespace assay::native {

enum class Language { unknown, c, cpp, cuda, hip, opencl, wgsl, glsl, hlsl, spirv, prebuilt };

/// Every path is absolute.
struct BuildOptions {
  std::string folder;  ///< The suite's. Paths within `flags` start there.
  Words include{};
  Words libraries{};  ///< Paths, and names as the linker's -l takes them.
  Words flags{};
};

struct UserCode {
  std::string file;
  Language language = Language::unknown;
  BuildOptions options{};
  Value macros{};
  std::string architecture{};  ///< The GPU's, for CUDA and HIP.
  bool is_reported = false;    ///< Its build is to go into the code report.
};

/// By the file's extension.
Language language_of(const std::string& source);

/// These read a part of a definition, and give each fault to its node.
std::string read_path(const Definition& node, const std::string& folder);
std::string read_source_path(const Definition& node, const std::string& folder);
BuildOptions read_build_options(const Definition& keys, const std::string& folder);

/// The values of a flag, whether they are written "-Ifolder", "-I=folder" or "-I", "folder".
Words values_of(const Words& flags, std::string_view flag);

/// The files in the user's folders that `libraries` and the -l flags may stand for.
Words library_files(const BuildOptions& options);

}  // namespace assay::native
