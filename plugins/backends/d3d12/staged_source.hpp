// A source and all that it includes, copied into one folder. vkd3d-compiler looks for an included
// file only in its working folder, and knows neither #line, #pragma once nor byte order marks.
#pragma once

#include <map>
#include <string>

#include "common/temporary_folder.hpp"

namespace assay::d3d12 {

class StagedSource {
 public:
  /// `prelude` comes before `text`.
  StagedSource(std::string program, const std::string& file, std::string_view text,
               const std::string& prelude, Words include_folders);

  /// Runs the compiler on it. If that fails, the messages name the user's own files and lines, and
  /// the copies are of no more use.
  ProgramResult compile(const Words& options) const;

 private:
  struct File {
    std::string path;
    Words lines{};  ///< Of its copy.
  };

  /// Returns the name under which it can be included.
  std::string stage(const std::string& file, std::string_view text);
  std::string redirected(const std::string& line, const std::string& includer);
  ProgramResult run(const Words& options) const;
  void mark_lines() const;
  std::string place_of(const std::string& before, const std::string& marked) const;
  std::string relocated(const std::string& message, const std::string& expanded,
                        const std::string& marked) const;

  std::string program_;
  TemporaryFolder folder_;
  Words include_folders_;
  std::vector<File> files_;                   ///< By the numbers of their copies.
  std::map<std::string, std::string> names_;  ///< What `stage` returned, by real path.
};

}  // namespace assay::d3d12
