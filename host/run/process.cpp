#include "host/run/process.hpp"

#include <cerrno>
#include <csignal>
#include <cstring>
#include <thread>

#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/system/clock.hpp"
#include "host/system/descriptor.hpp"
#include "host/system/places.hpp"

namespace assay::host {
namespace {

class Spawner {
 public:
  Spawner(const Process::Descriptors& descriptors, bool stands_apart) {
    posix_spawn_file_actions_init(&actions_);
    if (stands_apart)
      posix_spawn_file_actions_addopen(&actions_, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawnattr_init(&attributes_);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes_, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes_, &signals);
    const int flags = POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF;
    posix_spawnattr_setflags(
        &attributes_, static_cast<short>(flags | (stands_apart ? POSIX_SPAWN_SETPGROUP : 0)));
    for (const auto& [ours, theirs] : descriptors) pass(ours, theirs);
  }
  Spawner(const Spawner&) = delete;
  Spawner& operator=(const Spawner&) = delete;
  ~Spawner() {
    posix_spawn_file_actions_destroy(&actions_);
    posix_spawnattr_destroy(&attributes_);
  }

  pid_t spawn(const char* program, Words& arguments, char* const* variables) {
    std::vector<char*> list;
    for (std::string& argument : arguments) list.push_back(argument.data());
    list.push_back(nullptr);
    pid_t id = 0;
    errno = posix_spawnp(&id, program, &actions_, &attributes_, list.data(), variables);
    if (errno != 0) fail_system("cannot start " + arguments.front());
    return id;
  }

 private:
  void pass(int ours, int theirs) {
    constexpr int out_of_the_way = 16;  // Or passing one descriptor could overwrite the next.
    const Descriptor& copy = copies_.emplace_back(fcntl(ours, F_DUPFD_CLOEXEC, out_of_the_way),
                                                  "cannot start a process");
    posix_spawn_file_actions_adddup2(&actions_, copy.get(), theirs);
  }

  posix_spawn_file_actions_t actions_{};
  posix_spawnattr_t attributes_{};
  std::vector<Descriptor> copies_;
};

}  // namespace

Process::Process(const std::string& program, Words arguments, const Descriptors& descriptors)
    : id_(Spawner(descriptors, true).spawn(program.c_str(), arguments, environ)) {}

Process::Process(Words wrapper, std::string variable, const Descriptors& descriptors) {
  wrapper.push_back(executable_path());
  std::vector<char*> variables{variable.data()};
  for (char** each = environ; *each != nullptr; ++each) variables.push_back(*each);
  variables.push_back(nullptr);
  id_ = Spawner(descriptors, false).spawn(wrapper.front().c_str(), wrapper, variables.data());
}

Process::Process(const std::function<void()>& body) {
  const pid_t parent = getpid();
  id_ = fork();
  if (id_ < 0) fail_system("cannot start a process");
  if (id_ > 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() == parent) [&]() noexcept { body(); }();
  _exit(0);
}

Process::~Process() {
  kill(-id_, SIGKILL);  // It has not been waited for, so the id is still its own.
  kill(id_, SIGKILL);
  // A process that is stuck inside a driver cannot be killed, and must not hold up the run.
  const auto deadline = Clock::now() + std::chrono::seconds(10);
  for (Duration pause = std::chrono::microseconds(50);
       waitpid(id_, nullptr, WNOHANG) == 0 && Clock::now() < deadline; pause += pause / 4) {
    std::this_thread::sleep_for(pause);
  }
}

void Process::ask_to_end() const { kill(id_, SIGTERM); }

std::optional<std::string> Process::ending() const {
  siginfo_t info{};
  waitid(P_PID, static_cast<id_t>(id_), &info, WEXITED | WNOHANG | WNOWAIT);
  if (info.si_pid == 0) return std::nullopt;
  const int code = info.si_status;
  if (info.si_code == CLD_EXITED) return "exited with status " + std::to_string(code);
  const char* name = sigabbrev_np(code);
  return "was killed by " +
         (name != nullptr ? "SIG" + std::string(name) : "signal " + std::to_string(code)) + " (" +
         (code == SIGKILL ? "as when memory runs out" : lower(strsignal(code))) + ")";
}

}  // namespace assay::host
