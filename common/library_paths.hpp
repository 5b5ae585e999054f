// Where loaded libraries lie, and the files that are installed with the plugins.
#pragma once

#include <string>

namespace assay {

/// The real path of the library that holds `symbol`; empty if none does.
std::string file_holding(const void* symbol);

/// `name` in the folder above the calling plugin's, where the host does not take it for a plugin.
std::string beside_plugin_folder(const std::string& name);

}  // namespace assay
