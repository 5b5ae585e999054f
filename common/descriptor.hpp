// File descriptors. Each function throws Failed, naming `what` and the system's reason. No
// descriptor that is made here is inherited by a program that this process starts.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace assay {

class Descriptor {
 public:
  Descriptor() = default;
  /// Takes what a system call returned. After a failure it is not open.
  explicit Descriptor(int number) : number_(number) {}
  /// The same, but it throws after a failure.
  Descriptor(int number, std::string_view what);
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  bool is_open() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

struct Pipe {
  Descriptor reader;
  Descriptor writer;
};
Pipe make_pipe();

/// Two connected stream sockets.
std::pair<Descriptor, Descriptor> make_socket_pair();

/// A file in memory that has no name.
Descriptor memory_file(const char* purpose);

/// Throws for the `errno` of the call that has just failed.
[[noreturn]] void fail_system(std::string_view what);

void write_all(int descriptor, std::string_view data, std::string_view what);

/// To standard output.
void print(std::string_view text);

/// Appends what one read gives, and returns its length: 0 at the end.
size_t read_some(int descriptor, std::string& to, std::string_view what);

/// Stops soon after `limit_bytes`, so that the caller can tell that there was more.
std::string read_to_end(int descriptor, const std::string& name, uint64_t limit_bytes = UINT64_MAX);

/// Writes all of the file `from`, from its start.
void copy_contents(int from, int to, std::string_view what);

}  // namespace assay
