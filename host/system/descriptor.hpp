// File descriptors. Each function throws Failed, naming `what` and the system's reason.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace assay::host {

class Descriptor {
 public:
  Descriptor() = default;
  /// Takes what a system call returned, and throws if that was a failure.
  Descriptor(int number, std::string_view what);
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }

 private:
  int number_ = -1;
};

struct Pipe {
  Descriptor reader;
  Descriptor writer;
};
Pipe make_pipe();

/// A file in memory that has no name.
Descriptor memory_file(const char* purpose);

/// Throws for the `errno` of the call that has just failed.
[[noreturn]] void fail_system(std::string_view what);

void write_all(int descriptor, std::string_view data, std::string_view what);

/// To standard output.
void print(std::string_view text);

/// Appends what one read gives, and returns its length: 0 at the end.
size_t read_some(int descriptor, std::string& to, std::string_view what);

/// Writes all of the file `from`, from its start.
void copy_contents(int from, int to, std::string_view what);

}  // namespace assay::host
