#include "user_code.hpp"

#include "common/files.hpp"

namespace assay::native {

Language language_of(const std::string& source) {
  using enum Language;
  for (const auto& [extension, language] : {std::pair{".c", c},
                                            {".cpp", cpp},
                                            {".cc", cpp},
                                            {".cxx", cpp},
                                            {".cu", cuda},
                                            {".hip", hip},
                                            {".cl", opencl},
                                            {".wgsl", wgsl},
                                            {".comp", glsl},
                                            {".glsl", glsl},
                                            {".hlsl", hlsl},
                                            {".spv", spirv}}) {
    if (source.ends_with(extension)) return language;
  }
  return unknown;
}

std::string read_path(const Definition& node, const std::string& folder) {
  std::string path = path_from(folder, node.text());
  if (!is_file(path)) {
    node.refuse("there is no file " + path + "; paths start at the suite's folder");
  } else if (path.find_first_of("\"\n") != std::string::npos) {
    node.refuse("compilers cannot include a file with a quote or a line break in its path");
  }
  return path;
}

std::string read_source_path(const Definition& node, const std::string& folder) {
  std::string path = read_path(node, folder);
  const Language language = language_of(path);
  if (language != Language::unknown && language != Language::spirv && is_file(path) &&
      read_file(path).find('\0') != std::string::npos) {
    node.refuse(name_in(path) + " has zero bytes, so it may be UTF-16; save it as UTF-8");
  }
  return path;
}

BuildOptions read_build_options(const Definition& keys, const std::string& folder) {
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

Words values_of(const Words& flags, std::string_view flag) {
  Words values;
  for (size_t at = 0; at < flags.size(); ++at) {
    if (flags[at] == flag && at + 1 < flags.size()) {
      values.push_back(flags[++at]);
    } else if (flags[at].starts_with(flag)) {
      const std::string_view value = trim(std::string_view(flags[at]).substr(flag.size()));
      values.emplace_back(value.substr(value.starts_with('=') ? 1 : 0));
    }
  }
  return values;
}

Words library_files(const BuildOptions& options) {
  Words folders = values_of(options.flags, "-L");
  folders.push_back(options.folder);
  Words files = options.libraries;
  for (const std::string& folder : folders) {
    for (const Words& names : {options.libraries, values_of(options.flags, "-l")}) {
      for (const std::string& name : names) {
        const std::string stem = path_from(path_from(options.folder, folder), "lib" + name);
        files.insert(files.end(), {stem + ".so", stem + ".a"});
      }
    }
  }
  std::erase_if(files, [](const auto& file) { return !file.starts_with('/') || !is_file(file); });
  return files;
}

}  // namespace assay::native
