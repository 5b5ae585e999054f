// The functions of descriptor.hpp, files.hpp and process.hpp that POSIX has no call for.
#include <array>
#include <csignal>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/descriptor.hpp"
#include "common/files.hpp"
#include "common/process.hpp"

namespace assay {

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_system("cannot make a pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

std::pair<Descriptor, Descriptor> make_socket_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    fail_system("cannot make a pair of sockets");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Descriptor memory_file(const char* purpose) {
  return {memfd_create(purpose, MFD_CLOEXEC), "cannot make a file in memory"};
}

std::string file_stamp(const std::string& path) {
  struct stat about {};
  if (stat(path.c_str(), &about) != 0 || !S_ISREG(about.st_mode)) return "";
  return fmt::format("{} {} {}.{}", about.st_ino, about.st_size, about.st_ctim.tv_sec,
                     about.st_ctim.tv_nsec);
}

void die_with_parent() { prctl(PR_SET_PDEATHSIG, SIGKILL); }

void forbid_core_dump() { prctl(PR_SET_DUMPABLE, 0); }

std::string signal_name(int signal) {
  // sigabbrev_np() needs glibc 2.32. These are the numbers of x86, Arm, POWER and RISC-V.
  static constexpr std::array names{
      "HUP",  "INT",  "QUIT", "ILL",    "TRAP",   "ABRT",  "BUS",  "FPE",  "KILL", "USR1", "SEGV",
      "USR2", "PIPE", "ALRM", "TERM",   "STKFLT", "CHLD",  "CONT", "STOP", "TSTP", "TTIN", "TTOU",
      "URG",  "XCPU", "XFSZ", "VTALRM", "PROF",   "WINCH", "POLL", "PWR",  "SYS"};
  static_assert(SIGBUS == 7 && SIGSYS == names.size());
  if (signal < 1 || signal > SIGSYS) return fmt::format("signal {}", signal);
  return fmt::format("SIG{}", names.at(static_cast<size_t>(signal) - 1));
}

}  // namespace assay
