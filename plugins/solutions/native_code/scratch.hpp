// A private folder in which a compiler runs.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <ctime>

#include <ftw.h>
#include <glob.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/wait.h>

#include <assay/words.hpp>

#include "files.hpp"

namespace assay::native {

/// It is locked while it is in use, so that a later build can remove one whose worker was killed.
class Scratch {
 public:
  Scratch() {
    const char* wanted = std::getenv("TMPDIR");
    const bool is_usable = wanted != nullptr && wanted[0] == '/' && is_folder(wanted);
    const std::string stem = path_from(is_usable ? wanted : "/tmp", "assay-build-");
    [[maybe_unused]] static const bool swept = (sweep(stem), true);
    folder_ = stem + "XXXXXX";
    if (mkdtemp(folder_.data()) == nullptr) fail_to("make " + folder_ + " (TMPDIR says where)");
    lock_ = open_folder(folder_);
    flock(lock_.get(), LOCK_EX);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { remove_tree(folder_); }

  std::string path(std::string_view name) const { return path_from(folder_, name); }

  std::string write(std::string_view name, std::string_view text) const {
    std::string file = path(name);
    write_all(Descriptor(open(file.c_str(), creating, private_mode)), text, file);
    return file;
  }

  struct Ended {
    int status;  ///< As waitpid gives it; 0 for success.
    std::string out;
    std::string err;
  };

  /// Runs a program, with no shell, in `folder`. Its own temporary files go here too.
  Ended run(Words command, const std::string& folder) const {
    Words environment{"TMPDIR=" + folder_};
    for (char** next = environ; *next != nullptr; ++next) {
      if (!std::string_view(*next).starts_with("TMPDIR=")) environment.emplace_back(*next);
    }
    const std::string out = path("out.txt");
    const std::string err = path("err.txt");
    posix_spawn_file_actions_t actions{};
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), inherited, private_mode);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), inherited, private_mode);
    posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
    pid_t child = 0;
    const int error = posix_spawn(&child, command[0].c_str(), &actions, nullptr,
                                  pointers_to(command).data(), pointers_to(environment).data());
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) fail_to("run " + command[0], error);
    int status = 0;
    while (waitpid(child, &status, 0) < 0) {
      if (errno != EINTR) fail_to("wait for " + command[0]);
    }
    return {status, read_file(out), read_file(err)};
  }

 private:
  static constexpr int inherited = O_WRONLY | O_CREAT | O_TRUNC;
  static constexpr int creating = inherited | O_CLOEXEC;
  static constexpr mode_t private_mode = 0600;

  static std::vector<char*> pointers_to(Words& words) {
    std::vector<char*> pointers(words.size() + 1);
    for (size_t at = 0; at < words.size(); ++at) pointers[at] = words[at].data();
    return pointers;
  }

  static Descriptor open_folder(const std::string& folder) {
    return Descriptor(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  }

  static void remove_tree(const std::string& folder) {
    const auto remove_one = [](const char* file, const struct stat*, int, FTW*) {
      return std::remove(file);
    };
    nftw(folder.c_str(), remove_one, /*descriptors=*/8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
  }

  static void sweep(const std::string& stem) {
    constexpr time_t time_to_lock_s = 2;
    glob_t found{};
    if (glob((stem + "??????").c_str(), GLOB_NOSORT, nullptr, &found) != 0) return;
    for (size_t at = 0; at < found.gl_pathc; ++at) {
      const Descriptor folder = open_folder(found.gl_pathv[at]);
      struct stat status {};
      if (fstat(folder.get(), &status) == 0 && status.st_uid == geteuid() &&
          status.st_mtime + time_to_lock_s < time(nullptr) &&
          flock(folder.get(), LOCK_EX | LOCK_NB) == 0) {
        remove_tree(found.gl_pathv[at]);
      }
    }
    globfree(&found);
  }

  std::string folder_;
  Descriptor lock_;
};

}  // namespace assay::native
