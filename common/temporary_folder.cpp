#include "common/temporary_folder.hpp"

#include <cstdlib>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/files.hpp"

namespace assay {
namespace {

constexpr const char* folder_prefix = "assay-build-";
/// Written once the folder is locked. It also tells our folders from a user's of the same name.
constexpr const char* folder_marker = ".assay-scratch";

Descriptor open_folder(const std::string& folder) {
  return Descriptor(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

void remove_abandoned_folders(const std::string& parent) {
  for (const std::string& path : files_in(parent, "")) {
    if (!name_in(path).starts_with(folder_prefix)) continue;
    const Descriptor folder = open_folder(path);
    struct stat status {};
    if (fstat(folder.get(), &status) == 0 && status.st_uid == geteuid() &&
        exists(path_from(path, folder_marker)) && flock(folder.get(), LOCK_EX | LOCK_NB) == 0) {
      remove_tree(path);
    }
  }
}

}  // namespace

TemporaryFolder::TemporaryFolder() {
  std::string parent = environment("TMPDIR").value_or("");
  if (!parent.starts_with('/') || !is_folder(parent)) parent = "/tmp";
  [[maybe_unused]] static const bool once = (remove_abandoned_folders(parent), true);
  folder_ = path_from(parent, folder_prefix) + "XXXXXX";
  if (mkdtemp(folder_.data()) == nullptr)
    fail_system("cannot make a folder in " + parent + "; set TMPDIR to another place");
  lock_ = open_folder(folder_);
  flock(lock_.get(), LOCK_EX);
  const char* script =
      R"(trap '' HUP INT TERM; exec >/dev/null 2>&1; read -r line; command -p rm -rf -- "$0")";
  remover_.emplace(CommandLine{.arguments = {"/bin/sh", "-c", script, folder_},
                               .descriptors = {{in_use_.reader.get(), STDIN_FILENO}},
                               .group = CommandLine::Group::session});
  write(folder_marker, "");
}

TemporaryFolder::~TemporaryFolder() { remove_tree(folder_); }

std::string TemporaryFolder::write(const std::string& name, std::string_view text) const {
  write_file(path(name), text);
  return path(name);
}

ProgramResult TemporaryFolder::run(const Words& command, const std::string& working_folder) const {
  return run_program({.arguments = command,
                      .descriptors = {{in_use_.writer.get(), in_use_.writer.get()}},
                      .group = CommandLine::Group::ours,
                      .variables = {"TMPDIR=" + folder_},
                      .folder = working_folder});
}

}  // namespace assay
