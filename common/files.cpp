#include "common/files.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <assay/error.hpp>

namespace assay {

namespace fs = std::filesystem;

std::string read_file(const std::string& path, uint64_t limit_bytes) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC), "cannot read " + path);
  return read_to_end(file.get(), path, limit_bytes);
}

std::optional<std::string> try_read_file(const std::string& path) {
  try {
    return read_file(path);
  } catch (const Failed&) {
    return std::nullopt;
  }
}

void write_file(const std::string& path, std::string_view data) {
  const std::string what = "cannot write " + path;
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), what);
  write_all(file.get(), data, what);
}

bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

bool is_file(const std::string& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

Words files_in(const std::string& folder, std::string_view suffix) {
  Words paths;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().native().ends_with(suffix)) paths.push_back(entry.path());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

void make_folder(const std::string& path, bool is_private) {
  if (is_folder(path)) return;
  const std::string parent = folder_of(path);
  if (!exists(parent) && parent != path) make_folder(parent, is_private);
  if (mkdir(path.c_str(), is_private ? 0700 : 0777) != 0 && !(errno == EEXIST && is_folder(path))) {
    fail_system("cannot make the folder " + path);
  }
}

void remove_tree(const std::string& path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

std::string folder_of(const std::string& path) {
  const fs::path parent = fs::path(path).parent_path();
  return parent.empty() ? "." : parent.string();
}

std::string stem_of(const std::string& path) { return fs::path(path).stem(); }

std::string name_in(const std::string& path) { return fs::path(path).filename(); }

std::string relative_path(const std::string& folder, const std::string& path) {
  return fs::path(path).lexically_relative(folder);
}

std::string path_from(const std::string& folder, const std::string& path) {
  return folder == "." ? path : (fs::path(folder) / path).string();
}

std::string absolute_path(const std::string& path) {
  std::error_code ignored;
  return (fs::absolute(path, ignored) / "").lexically_normal().parent_path();
}

std::string real_path(const std::string& path) {
  std::error_code failure;
  const fs::path real = fs::weakly_canonical(fs::absolute(path, failure), failure);
  return failure ? path : real.string();
}

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::string system_path(const std::string& path) {
  return environment("ASSAY_SYSTEM_ROOT").value_or("") + path;
}

std::optional<std::string> find_program(const std::string& name) {
  const bool has_folder = name.find('/') != std::string::npos;
  for (const std::string& folder :
       split(has_folder ? "." : environment("PATH").value_or("/usr/bin:/bin"), ':')) {
    std::string path = path_from(folder, name);
    if (is_file(path) && access(path.c_str(), X_OK) == 0) return path;
  }
  return std::nullopt;
}

}  // namespace assay
