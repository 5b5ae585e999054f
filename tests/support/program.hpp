// Running real programs, as a user's shell would.
#pragma once

#include <optional>
#include <string>

#include <assay/value.hpp>

#include "common/descriptor.hpp"
#include "common/words.hpp"
#include "host/system/clock.hpp"

namespace assay::test {

/// A folder that is removed with all that it holds.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::string path(const std::string& name = "") const { return folder_ + "/" + name; }
  /// Makes the folders on the way, and returns the file's path.
  std::string write(const std::string& name, const std::string& text) const;

 private:
  std::string folder_;
};

struct Invocation {
  Words command;
  std::string input{};
  std::string folder{};
  Words environment{};       ///< NAME=VALUE, besides the test's own.
  bool on_terminal = false;  ///< Both outputs then arrive in `out`.
};

struct Ended {
  int status = 0;  ///< As a shell gives it.
  std::string out;
  std::string err;
  host::Duration took{};
  uint64_t peak_bytes = 0;  ///< Of the largest among it and the children that it waited for.

  Value json() const;
  /// The results document's first result for that solution. Throws if there is none.
  Value result(const std::string& solution) const;
};

class Program {
 public:
  explicit Program(const Invocation& invocation);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  int id() const { return id_; }
  std::string err_so_far() const;
  Ended wait();

 private:
  Descriptor out_ = memory_file("out");
  Descriptor err_ = memory_file("err");
  std::optional<Descriptor> terminal_;
  host::Clock::time_point started_ = host::Clock::now();
  int id_ = 0;
};

/// The command that runs this build's assay with these arguments.
Words assay_command(const Words& arguments);

/// Runs it to its end.
Ended run_assay(const Words& arguments, const std::string& input = "");

}  // namespace assay::test
