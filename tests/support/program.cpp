#include "tests/support/program.hpp"

#include <array>
#include <csignal>
#include <cstdlib>

#include <fcntl.h>
#include <ftw.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/results/serial.hpp"
#include "host/system/files.hpp"
#include "host/system/standard_paths.hpp"
#include "tests/support/rig.hpp"

namespace assay::test {
namespace {

std::string contents(const Descriptor& file) {
  return read_file("/proc/self/fd/" + std::to_string(file.get()));
}

[[noreturn]] void become(Invocation invocation, int in, int out, int err) {
  dup2(in, STDIN_FILENO);
  dup2(out, STDOUT_FILENO);
  dup2(err, STDERR_FILENO);
  // No test is to hear that the machine is busy with the others.
  setenv("ASSAY_SYSTEM_ROOT", "/nonexistent", 0);
  // Nor to wait for their devices.
  setenv("ASSAY_LOCK_SCOPE", std::to_string(getppid()).c_str(), 0);
  for (std::string& variable : invocation.environment) putenv(variable.data());
  std::vector<char*> arguments;
  for (std::string& argument : invocation.command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  if (invocation.folder.empty() || chdir(invocation.folder.c_str()) == 0) {
    execvp(arguments[0], arguments.data());
  }
  _exit(127);
}

}  // namespace

Scratch::Scratch() : folder_(environment("TMPDIR").value_or("/tmp") + "/assay-test-XXXXXX") {
  if (mkdtemp(folder_.data()) == nullptr) fail_system("cannot make " + folder_);
}

Scratch::~Scratch() {
  const auto erase = [](const char* path, const struct stat*, int, FTW*) {
    return std::remove(path);
  };
  nftw(folder_.c_str(), erase, 16, FTW_DEPTH | FTW_PHYS);
}

std::string Scratch::write(const std::string& name, const std::string& text) const {
  make_folder(folder_of(path(name)));
  const Descriptor file(creat(path(name).c_str(), 0644), name);
  write_all(file.get(), text, name);
  return path(name);
}

Value Ended::json() const { return host::from_json(out); }

Value Ended::result(const std::string& solution) const {
  const Value document = json();
  for (const Value& each : document["results"].list()) {
    if (each["solution"] == solution) return each;
  }
  throw std::runtime_error("there is no result for " + solution + " in " + out + err);
}

Program::Program(const Invocation& invocation) {
  const Descriptor in = memory_file("in");
  write_all(in.get(), invocation.input, "the input");
  lseek(in.get(), 0, SEEK_SET);
  Descriptor screen;
  if (invocation.on_terminal) {
    terminal_.emplace(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC), "a terminal");
    unlockpt(terminal_->get());
    screen =
        Descriptor(open(ptsname(terminal_->get()), O_RDWR | O_NOCTTY | O_CLOEXEC), "a terminal");
  }
  id_ = fork();
  if (id_ < 0) fail_system("cannot fork");
  if (id_ == 0)
    become(invocation, in.get(), (terminal_ ? screen : out_).get(),
           (terminal_ ? screen : err_).get());
}

Program::~Program() {
  if (id_ <= 0) return;
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

std::string Program::err_so_far() const { return contents(err_); }

Ended Program::wait() {
  Ended ended;
  std::array<char, 4096> block{};
  for (ssize_t length = 0;
       terminal_ && (length = read(terminal_->get(), block.data(), block.size())) > 0;) {
    ended.out.append(block.data(), static_cast<size_t>(length));
  }
  int status = 0;
  rusage usage{};
  wait4(std::exchange(id_, 0), &status, 0, &usage);
  ended.took = host::Clock::now() - started_;
  ended.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  ended.out += contents(out_);
  ended.err = contents(err_);
  ended.peak_bytes = static_cast<uint64_t>(usage.ru_maxrss) * 1024;
  return ended;
}

Words assay_command(const Words& arguments) {
  Words command{build_folder() + "/bin/assay"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

Ended run_assay(const Words& arguments, const std::string& input) {
  return Program({assay_command(arguments), input}).wait();
}

}  // namespace assay::test
