#include "common/descriptor.hpp"

#include <array>
#include <cerrno>
#include <cstring>

#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include <assay/error.hpp>

namespace assay {

Descriptor::Descriptor(int number, std::string_view what) : number_(number) {
  if (number < 0) fail_system(what);
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

void fail_system(std::string_view what) {
  const int error = errno;
  std::string reason = std::strerror(error);
  rlimit limit{};
  if (error == EFBIG && getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    reason += "; `ulimit -f` allows " + std::to_string(limit.rlim_cur) +
              " bytes for a file, even one in memory, so raise that limit";
  }
  if (error == EMFILE) reason += "; raise `ulimit -n`";
  throw Failed(std::string(what) + ": " + reason);
}

void write_all(int descriptor, std::string_view data, std::string_view what) {
  while (!data.empty()) {
    const ssize_t written = write(descriptor, data.data(), data.size());
    if (written >= 0) {
      data.remove_prefix(static_cast<size_t>(written));
    } else if (errno == EAGAIN) {  // Whoever started us may have left it non-blocking.
      pollfd writable{descriptor, POLLOUT, 0};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      fail_system(what);
    }
  }
}

void print(std::string_view text) {
  write_all(STDOUT_FILENO, text, "cannot write to standard output");
}

size_t read_some(int descriptor, std::string& to, std::string_view what) {
  std::array<char, 65536> block;
  ssize_t length = 0;
  while ((length = read(descriptor, block.data(), block.size())) < 0) {
    if (errno != EINTR) fail_system(what);
  }
  to.append(block.data(), static_cast<size_t>(length));
  return static_cast<size_t>(length);
}

std::string read_to_end(int descriptor, const std::string& name, uint64_t limit_bytes) {
  const std::string what = "cannot read " + name;
  std::string text;
  while (text.size() <= limit_bytes && read_some(descriptor, text, what) > 0) {
  }
  return text;
}

void copy_contents(int from, int to, std::string_view what) {
  if (lseek(from, 0, SEEK_SET) != 0) fail_system(what);
  for (std::string block; read_some(from, block, what) > 0; block.clear()) {
    write_all(to, block, what);
  }
}

}  // namespace assay
