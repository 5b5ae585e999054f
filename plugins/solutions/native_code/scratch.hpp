// A private folder in which a compiler runs.
#pragma once

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include <ftw.h>
#include <glob.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/wait.h>

#include "common/words.hpp"
#include "files.hpp"

namespace assay::native {

/// A worker may be killed at any moment, so another process removes the folder once the worker and
/// its compiler have ended. If that is killed too, a later build removes the folder, which is
/// locked for as long as it is in use.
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
    start_remover();
    write(marker, "");
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    remove_tree(folder_);
    if (remover_ == 0) return;
    kill(remover_, SIGKILL);
    while (waitpid(remover_, nullptr, 0) < 0 && errno == EINTR) {
    }
  }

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
    if (remover_ != 0) posix_spawn_file_actions_adddup2(&actions, in_use_.get(), in_use_.get());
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
  static constexpr const char* marker = ".assay-scratch";  ///< A user's folder may have our name.
  static constexpr int inherited = O_WRONLY | O_CREAT | O_TRUNC;
  static constexpr int creating = inherited | O_CLOEXEC;
  static constexpr mode_t private_mode = 0600;

  static std::vector<char*> pointers_to(Words& words) {
    std::vector<char*> pointers(words.size() + 1);
    for (size_t at = 0; at < words.size(); ++at) pointers[at] = words[at].data();
    return pointers;
  }

  /// It waits for the end of a pipe that nobody writes, outside the worker's process group.
  void start_remover() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) return;
    const Descriptor reader(ends[0]);
    in_use_ = Descriptor(ends[1]);
    posix_spawn_file_actions_t actions{};
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, reader.get(), STDIN_FILENO);
    for (const int output : {STDOUT_FILENO, STDERR_FILENO})
      posix_spawn_file_actions_addopen(&actions, output, "/dev/null", O_WRONLY, 0);
    posix_spawnattr_t attributes{};
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    Words command{"sh", "-c", R"(trap '' HUP INT TERM; read -r line; command -p rm -rf -- "$0")",
                  folder_};
    if (posix_spawn(&remover_, "/bin/sh", &actions, &attributes, pointers_to(command).data(),
                    environ) != 0)
      remover_ = 0;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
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
          faccessat(folder.get(), marker, F_OK, 0) == 0 &&
          flock(folder.get(), LOCK_EX | LOCK_NB) == 0) {
        remove_tree(found.gl_pathv[at]);
      }
    }
    globfree(&found);
  }

  std::string folder_;
  Descriptor lock_;
  Descriptor in_use_;  ///< The end of the remover's pipe that the worker and the compiler hold.
  pid_t remover_ = 0;
};

}  // namespace assay::native
