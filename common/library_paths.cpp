#include "common/library_paths.hpp"

#include <dlfcn.h>

#include "common/files.hpp"

namespace assay {

std::string file_holding(const void* symbol) {
  Dl_info found{};
  return dladdr(symbol, &found) != 0 ? real_path(found.dli_fname) : "";
}

std::string beside_plugin_folder(const std::string& name) {
  Dl_info plugin{};  // Each plugin has its own copy of this function.
  if (dladdr(reinterpret_cast<void*>(&beside_plugin_folder), &plugin) == 0) return name;
  return folder_of(plugin.dli_fname) + "/../" + name;
}

}  // namespace assay
