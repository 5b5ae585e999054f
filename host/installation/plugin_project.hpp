// `assay plugin new`: a project that builds a plugin, from the installed templates.
#pragma once

#include "host/pipeline/context.hpp"

namespace assay::host {

/// Those that have a template. A device is a backend, a solution and sensors together.
inline const Words project_roles{"backend", "workload", "solution", "reporter", "device"};

struct PluginProject {
  std::string role;
  std::string folder;  ///< Its last part names the plugin.
  std::string language = "c++";
};

/// Throws InputError.
void write_plugin_project(Context& context, const PluginProject& project);

}  // namespace assay::host
