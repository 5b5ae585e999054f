// Child processes.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/words.hpp"

namespace assay {

/// A program to start, with no shell. Its input is empty unless `descriptors` gives it one.
struct CommandLine {
  enum class Group {
    own,      ///< It heads a process group, which is killed with it.
    ours,     ///< What kills our group kills it, and it may use our terminal.
    session,  ///< It heads a session, so no signal from our terminal reaches it.
  };

  Words arguments{};
  /// Each pair is one of our descriptors, and its number in the child.
  std::vector<std::pair<int, int>> descriptors{};
  Group group = Group::own;
  Words variables{};      ///< As NAME=VALUE. They add to our environment, or replace a part of it.
  std::string folder{};   ///< Where it runs, if not where we do.
  std::string program{};  ///< The file to run, if not the first argument as a shell would find it.
};

struct ProcessEnd {
  int status = 0;  ///< What it exited with.
  int signal = 0;  ///< What killed it, or 0 if it exited.

  bool succeeded() const { return status == 0 && signal == 0; }
  /// Such as "exited with status 1" or "was killed by SIGSEGV (segmentation fault)".
  std::string text() const;
};

/// A child process, which is killed when its owner ends. The constructors throw Failed.
class Process {
 public:
  explicit Process(CommandLine command);
  /// A child of ours that something else has started.
  struct Adopted {
    int id;
  };
  explicit Process(Adopted child) : id_(child.id) {}
  /// A copy of this process, with the calling thread alone. It exits with 0 once `body` returns.
  /// If we are killed it is too, unless it `outlives_us`.
  explicit Process(const std::function<void()>& body, bool outlives_us = false);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  int id() const { return id_; }
  void ask_to_end() const;
  /// Nothing while it runs.
  std::optional<ProcessEnd> ending() const;
  ProcessEnd wait() const;

 private:
  int id_ = 0;
};

struct ProgramResult {
  ProcessEnd end;
  std::string out;
  std::string err;
};

/// Runs it to its end, and collects its standard output and error. Throws Failed.
ProgramResult run_program(CommandLine command);

/// Has the system kill this process when its parent ends.
void die_with_parent();
/// A crash of this process then leaves no core file, and starts no crash reporter.
void forbid_core_dump();
/// Such as "SIGSEGV", or "signal 40" for one without a name.
std::string signal_name(int signal);

}  // namespace assay
