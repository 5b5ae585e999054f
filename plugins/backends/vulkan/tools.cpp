#include "tools.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <assay/error.hpp>

#include "common/files.hpp"
#include "common/library_paths.hpp"

namespace assay::vulkan {

std::string tool_path(const std::string& name) {
  if (const auto chosen = environment("ASSAY_GLSLC"); chosen && name == "glslc") {
    if (const auto found = find_program(*chosen)) return absolute_path(*found);
    throw Unavailable(fmt::format("ASSAY_GLSLC names {}, which is no program", *chosen));
  }
  if (std::string bundled = beside_plugin_folder("shaderc/bin/" + name); is_file(bundled))
    return bundled;
  if (const auto found = find_program(name)) return absolute_path(*found);
  throw Unavailable(fmt::format("{} is not installed; install glslc and spirv-tools", name));
}

ProgramResult run_tool(const std::string& name, const Words& arguments, std::string_view input,
                       const std::string& folder) {
  const Descriptor file = memory_file("shader");
  write_all(file.get(), input, "a shader");
  if (lseek(file.get(), 0, SEEK_SET) != 0) fail_system("a shader");
  Words command{tool_path(name)};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return run_program({.arguments = command,
                      .descriptors = {{file.get(), STDIN_FILENO}},
                      .group = CommandLine::Group::ours,
                      .folder = folder});
}

}  // namespace assay::vulkan
