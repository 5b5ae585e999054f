#include "common/process.hpp"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <thread>
#include <utility>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/descriptor.hpp"

namespace assay {
namespace {

std::vector<char*> pointers_to(Words& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

Words environment_with(const Words& variables) {
  Words all = variables;
  for (char** each = environ; *each != nullptr; ++each) {
    const std::string_view ours = *each;
    const std::string_view name = ours.substr(0, ours.find('=') + 1);
    if (std::ranges::none_of(variables, [&](const auto& set) { return set.starts_with(name); }))
      all.emplace_back(ours);
  }
  return all;
}

short spawn_flags(CommandLine::Group group) {
  constexpr short signals = POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF;
  switch (group) {
    case CommandLine::Group::own: return signals | POSIX_SPAWN_SETPGROUP;
    case CommandLine::Group::session: return signals | POSIX_SPAWN_SETSID;
    default: return signals;
  }
}

/// posix_spawn cannot change folders before glibc 2.29, so a shell does, and then becomes the
/// program. No argument is part of its script.
void start_in_folder(CommandLine& command) {
  Words& words = command.arguments;
  if (!command.program.empty()) words.front() = std::exchange(command.program, "");
  words.insert(words.begin(),
               {"/bin/sh", "-c", R"(CDPATH= cd -P -- "$0" && exec "$@")", command.folder});
}

/// It leaves the child unreaped, so that its id stays its own.
std::optional<ProcessEnd> end_of_child(int id, int options) {
  siginfo_t info{};
  while (waitid(P_PID, static_cast<id_t>(id), &info, WEXITED | WNOWAIT | options) != 0 &&
         errno == EINTR) {
  }
  if (info.si_pid == 0) return std::nullopt;
  return info.si_code == CLD_EXITED ? ProcessEnd{info.si_status, 0} : ProcessEnd{0, info.si_status};
}

}  // namespace

std::string ProcessEnd::text() const {
  if (signal == 0) return "exited with status " + std::to_string(status);
  return "was killed by " + signal_name(signal) + " (" +
         (signal == SIGKILL ? "as when memory runs out" : lower(strsignal(signal))) + ")";
}

Process::Process(CommandLine command) {
  const std::string what = "cannot start " + command.arguments.front();
  if (!command.folder.empty()) start_in_folder(command);
  const std::string& program = command.program.empty() ? command.arguments[0] : command.program;
  Words variables = environment_with(command.variables);
  // Copies above every target, or passing one descriptor could overwrite the next.
  int highest = STDERR_FILENO;
  for (const auto& [ours, theirs] : command.descriptors) highest = std::max(highest, theirs);
  std::vector<std::pair<Descriptor, int>> copies;
  copies.reserve(command.descriptors.size());
  for (const auto& [ours, theirs] : command.descriptors)
    copies.emplace_back(Descriptor(fcntl(ours, F_DUPFD_CLOEXEC, highest + 1), what), theirs);

  posix_spawn_file_actions_t actions{};
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  for (const auto& [copy, theirs] : copies)
    posix_spawn_file_actions_adddup2(&actions, copy.get(), theirs);

  posix_spawnattr_t attributes{};
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, spawn_flags(command.group));
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);

  const int error =
      posix_spawnp(&id_, program.c_str(), &actions, &attributes,
                   pointers_to(command.arguments).data(), pointers_to(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = error;
  if (error != 0) fail_system(what);
}

Process::Process(const std::function<void()>& body, bool outlives_us) {
  const pid_t parent = getpid();
  id_ = fork();
  if (id_ < 0) fail_system("cannot start a process");
  if (id_ > 0) return;
  if (!outlives_us) die_with_parent();
  if (outlives_us || getppid() == parent) [&]() noexcept { body(); }();
  _exit(0);
}

Process::~Process() {
  using Clock = std::chrono::steady_clock;
  kill(-id_, SIGKILL);
  kill(id_, SIGKILL);
  // A process that is stuck inside a driver cannot be killed, and must not hold up the run.
  const auto deadline = Clock::now() + std::chrono::seconds(10);
  for (std::chrono::microseconds pause(50);
       waitpid(id_, nullptr, WNOHANG) == 0 && Clock::now() < deadline; pause += pause / 4) {
    std::this_thread::sleep_for(pause);
  }
}

void Process::ask_to_end() const { kill(id_, SIGTERM); }

std::optional<ProcessEnd> Process::ending() const { return end_of_child(id_, WNOHANG); }

ProcessEnd Process::wait() const {
  const auto end = end_of_child(id_, 0);
  if (!end) fail_system("cannot wait for a process");
  return *end;
}

ProgramResult run_program(CommandLine command) {
  const std::string name = "the output of " + command.arguments.front();
  const Descriptor out = memory_file("out");
  const Descriptor err = memory_file("err");
  command.descriptors.emplace_back(out.get(), STDOUT_FILENO);
  command.descriptors.emplace_back(err.get(), STDERR_FILENO);
  const ProcessEnd end = Process(std::move(command)).wait();
  lseek(out.get(), 0, SEEK_SET);
  lseek(err.get(), 0, SEEK_SET);
  return {end, read_to_end(out.get(), name), read_to_end(err.get(), name)};
}

}  // namespace assay
