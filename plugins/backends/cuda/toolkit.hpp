// Getting at the CUDA Toolkit's libraries on the machine that runs a plugin.
#pragma once

#include <cstdlib>
#include <string>
#include <vector>

namespace assay::cuda {

/// For each soname in turn: on the loader's path, under CUDA_HOME, and where the build found it.
inline std::vector<std::string> toolkit_files(const std::vector<std::string>& sonames) {
  std::vector<std::string> folders{""};
  if (const char* home = std::getenv("CUDA_HOME"); home != nullptr && *home != '\0') {
    folders.push_back(std::string(home) + "/lib64/");
    folders.push_back(std::string(home) + "/lib/");
  }
  folders.emplace_back(ASSAY_CUDA_LIBRARIES "/");

  std::vector<std::string> files;
  for (const std::string& soname : sonames) {
    for (const std::string& folder : folders) files.push_back(folder + soname);
  }
  return files;
}

/// Takes variables out of this process's environment, before a library reads them.
inline void forget_variables(const std::vector<const char*>& names) {
  for (const char* name : names) unsetenv(name);
}

}  // namespace assay::cuda
