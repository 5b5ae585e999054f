// A user's code and how it is to be built, as a suite states them.
#pragma once

#include <string>
#include <vector>

#include "arguments.hpp"
#include "common/definer.hpp"
#include "files.hpp"

namespace assay::native {

/// Every path is absolute.
struct BuildOptions {
  std::string folder;  ///< The suite's. Paths within `flags` start there.
  Words include{};
  Words libraries{};  ///< Paths, and names as the linker's -l takes them.
  Words flags{};
};

struct Code {
  std::string file;
  bool is_prebuilt = false;  ///< A shared library; otherwise a source, known by its extension.
  BuildOptions options{};
  Value macros{};
  std::string architecture{};  ///< The GPU's, for a .cu or .hip.
};

/// One function of it, and what it is given.
struct Call {
  std::string entry;
  std::vector<Arg> args{};
  bool gives_state = false;  ///< It returns a pointer that is wanted.
};

/// The file that the node names, from `folder`. A missing one is a fault.
inline std::string read_path(const Definition& node, const std::string& folder) {
  std::string path = path_from(folder, node.text());
  if (!is_file(path)) {
    node.refuse("there is no file " + path + "; paths start at the suite's folder");
  } else if (path.find_first_of("\"\n") != std::string::npos) {
    node.refuse("compilers cannot include a file with a quote or a line break in its path");
  }
  return path;
}

/// The keys `include`, `libraries` and `flags`.
inline BuildOptions read_build_options(const Definition& keys, const std::string& folder) {
  BuildOptions options{folder};
  for (const Definition& item : keys["include"].items()) {
    const std::string& path = options.include.emplace_back(path_from(folder, item.text()));
    if (!is_folder(path)) item.refuse("there is no folder " + path);
  }
  for (const Definition& item : keys["libraries"].items()) {
    const std::string name = item.text();
    const bool is_path = name.find('/') != std::string::npos || name.ends_with(".a") ||
                         name.ends_with(".o") || name.find(".so") != std::string::npos;
    if (name.empty() || name.starts_with('-')) item.refuse("write a path, or a name without -l");
    options.libraries.push_back(is_path ? read_path(item, folder) : name);
  }
  for (const Definition& item : keys["flags"].items()) {
    const std::string& flag = options.flags.emplace_back(item.text());
    if (flag.empty() || (flag.starts_with('-') && flag.find(" -") != std::string::npos)) {
      item.refuse("write each flag by itself, as in [-O2, -g]");
    }
  }
  return options;
}

}  // namespace assay::native
