// Source to machine code through NVRTC or hiprtc, whose calls differ only in their names.
#pragma once

#include <string>
#include <vector>

#include <assay/abilities/compiler.h>
#include <assay/library.hpp>

namespace assay::gpu {

struct Binary {
  std::string symbol;  ///< The entry's name in the code.
  std::string code;
};

struct Compilation {
  Binary binary;
  std::string log{};
  std::string listing{};  ///< The code as text, where the compiler gives that.
};

class Compiler {
 public:
  struct Dialect {
    std::string name;                       ///< Each call's name starts with it.
    std::vector<std::string> outputs;       ///< As in nvrtcGetCUBIN. The first with code is used.
    std::vector<std::string> target_flags;  ///< The first is ours; a source may bring any instead.
    std::vector<std::string> flags{};
    /// What to ask for instead of a target that this compiler may not know.
    std::string (*nearest)(const Library& library, const std::string& target) = nullptr;
    std::vector<std::string> report_flags{};  ///< They make it tell more, and change no code.
    std::string listing{};                    ///< The output that is text, if it has one.
  };

  Compiler(Library library, Dialect dialect);

  /// From the disk cache if it can. Throws Failed with the compiler's log.
  Binary build(const assay_source& source, const std::string& target) const;
  /// The same code, never from the cache, with all that the compiler tells.
  Compilation build_for_report(const assay_source& source, const std::string& target) const;

 private:
  std::vector<std::string> flags_for(const assay_source& source, const std::string& target) const;
  Compilation run(const assay_source& source, const std::string& text,
                  const std::vector<std::string>& flags) const;
  std::string fetch(void* program, const std::string& what) const;
  template <class... Arguments>
  int call(const std::string& name, Arguments... arguments) const;
  void check(int result) const;

  Library library_;
  Dialect dialect_;
  std::string identity_;
};

/// "MAJOR.MINOR", as the compiler with that prefix states it.
std::string compiler_version(const Library& library, const std::string& prefix);

}  // namespace assay::gpu
