// A user's folder, with a suite in it and a compile cache of its own.
#pragma once

#include <gmock/gmock.h>

#include "tests/support/printing.hpp"
#include "tests/support/program.hpp"

namespace assay::test {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// Its folder's name has a space and a letter beyond ASCII, and the program starts in another.
class Desk {
 public:
  explicit Desk(std::string top = "") : top_(std::move(top)) {
    scratch_.write("temporary files/.keep", "");
    environment = {"XDG_CACHE_HOME=" + scratch_.path("cache"), "TMPDIR=" + temporary_folder()};
  }

  std::string path(const std::string& name) const { return scratch_.path(folder_ + name); }
  std::string temporary_folder() const { return scratch_.path("temporary files"); }
  std::string write(const std::string& name, const std::string& text) const {
    return scratch_.write(folder_ + name, text);
  }
  void write_where_it_starts(const std::string& name, const std::string& text) const {
    scratch_.write(name, text);
  }

  /// Runs a command in the folder, such as a compiler.
  Ended shell(const std::string& command) const {
    Ended ended = Program({{"/bin/sh", "-c", command}, "", path("")}).wait();
    EXPECT_EQ(ended.status, 0) << ended.err;
    return ended;
  }

  /// The solutions start on the suite's line 5.
  Ended assay(Words arguments, const Words& solutions) const {
    const std::string suite = "benchmarks:\n- " + problem + "\n  solutions:\n  - {" +
                              join(solutions, "}\n  - {") + "}\n" + top_ + brief_;
    arguments.push_back(write("suite.yaml", suite));
    return Program({assay_command(arguments), "", scratch_.path(), environment}).wait();
  }
  Ended run(const Words& solutions) const {
    return assay({"run", "--format", "json", "--log-level", "verbose"}, solutions);
  }
  Value result(const std::string& keys) const {
    return run({"name: mine, " + keys}).result("mine");
  }

  std::string problem = "workload: vector_add\n  params: {n: 1000}";
  Words environment;

 private:
  const std::string folder_ = "my kernels é/";
  const std::string brief_ =
      "\nceilings: false\nwarmup: {iterations: 0, min_time: 0}\nmeasure: {iterations: 3, batch: "
      "1}\n";
  Scratch scratch_;
  std::string top_;
};

/// "STATUS: MESSAGE", so that a failing test shows why.
inline std::string outcome(const Value& result) {
  const std::string message = result["message"].otherwise("").text();
  return result["status"].text() + (message.empty() ? "" : ": " + message);
}

inline auto Is(const std::string& status, const std::string& part = "") {
  return AllOf(testing::StartsWith(status), HasSubstr(part));
}

inline Words outcomes(const Ended& ended) {
  Words each;
  const Value document = ended.json();
  for (const Value& result : document["results"].list()) each.push_back(outcome(result));
  return each;
}

inline bool has_compiled(const Ended& ended, const std::string& file) {
  return std::ranges::any_of(split(ended.err, '\n'), [&](const std::string& line) {
    return line.find("compiling ") != std::string::npos && line.find(file) != std::string::npos;
  });
}

}  // namespace assay::test
