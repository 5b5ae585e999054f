// The steps that are host functions. Those of one file share a module, and so its static variables.
#pragma once

#include <list>
#include <map>

#include "candidate.hpp"
#include "native_code/module.hpp"
#include "native_code/thread_placement.hpp"

namespace assay::own {

class HostFunctions {
 public:
  /// Only compiles them, into the cache.
  static void compile(const Candidate& candidate);

  /// Compiles and loads them.
  explicit HostFunctions(const Candidate& candidate);
  ~HostFunctions();

  native::BoundCall bind(const Step& step, void* state) const;
  void before_launches() const {
    if (may_start_threads_ && threads_) threads_->return_caller();
  }
  void add_details(Value& details) const;

 private:
  void load_file_of(const Step& first);
  uint64_t word_of(const Arg& arg, void* state) const;

  const Candidate& candidate_;
  bool may_start_threads_ = false;
  std::optional<native::ThreadPlacement> threads_;  ///< On the cpu backend.
  std::list<native::Module> modules_;
  /// Each step's module, and its place among that module's calls.
  std::map<const Step*, std::pair<const native::Module*, size_t>> calls_;
};

}  // namespace assay::own
