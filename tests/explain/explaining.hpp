// Running `assay explain` on files in a scratch folder.
#pragma once

#include "host/system/files.hpp"
#include "tests/cli/suites.hpp"

namespace assay::test {

using testing::ContainsRegex;

class Explaining : public testing::Test {
 protected:
  /// Each call has a new `out_`.
  Ended explain(const std::string& suite, const Words& flags, const Words& environment = {}) {
    scratch_.write("s.yaml", "sensors: false\n" + suite);
    out_ = scratch_.path("out " + std::to_string(++runs_));
    Words arguments{"explain", "s.yaml", "--out", out_};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    return Program({assay_command(arguments), "", scratch_.path(), environment}).wait();
  }

  std::string kept(const std::string& name) const { return read_file(out_ + "/" + name); }

  Scratch scratch_;
  std::string out_;
  int runs_ = 0;
};

}  // namespace assay::test
