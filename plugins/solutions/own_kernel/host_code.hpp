// The steps that are host functions. Those of one file share a module, and so its static variables.
#pragma once

#include <algorithm>
#include <list>

#include "candidate.hpp"
#include "native_code/includes.hpp"
#include "own_threads.hpp"

namespace assay::own {

class HostCode {
 public:
  explicit HostCode(const Candidate& candidate) : candidate_(candidate) {
    if (candidate.recipe().backend == "cpu") threads_.emplace(candidate.job());
    for (const Step* step : candidate.recipe().steps()) {
      if (!step->is_kernel() && file_of(*step) == nullptr) load(*step);
    }
    if (threads_ && !may_start_threads_) threads_->pin_caller();
  }
  HostCode(const HostCode&) = delete;
  HostCode& operator=(const HostCode&) = delete;
  ~HostCode() {
    if (threads_) threads_->end_team();
    if (!threads_ || !may_start_threads_ || !threads_linger(threads_before_)) return;
    for (File& file : files_) {
      file.module.never_unload();
      if (!file.module.starts_threads()) continue;
      warn("it leaves threads running, which may slow the cases after it; end them in `teardown`");
    }
  }

  native::BoundCall bind(const Step& step, void* state) const {
    const File& file = *file_of(step);
    std::vector<uint64_t> words;
    words.reserve(step.args.size());
    for (const Arg& arg : step.args) words.push_back(word_of(arg, state));
    const auto call = std::ranges::find(file.steps, &step) - file.steps.begin();
    return file.module.bind(static_cast<size_t>(call), std::move(words));
  }

  void add_details(Value& details) const {
    Words compilers;
    for (const File& file : files_) add_once(compilers, file.module.compiler());
    std::erase(compilers, "");
    if (!compilers.empty()) details.set("compiler", join(compilers));
    if (threads_ && !may_start_threads_) {
      details.set("threading", threads_->has_team() ? "openmp" : "none");
    }
  }

 private:
  struct File {
    File(const native::Code& code, std::vector<native::Call> calls, std::vector<const Step*> its)
        : steps(std::move(its)), module(code, std::move(calls)) {}
    std::vector<const Step*> steps;
    native::Module module;
  };

  const File* file_of(const Step& step) const {
    for (const File& file : files_) {
      if (file.steps[0]->file == step.file) return &file;
    }
    return nullptr;
  }

  void load(const Step& first) {
    const Recipe& recipe = candidate_.recipe();
    const std::vector<const Step*> all = recipe.steps();
    const bool needs_state =
        std::ranges::any_of(all, [](auto* step) { return step->takes("state"); });
    std::vector<const Step*> steps;
    std::vector<native::Call> calls;
    for (const Step* step : all) {
      if (step->is_kernel() || step->file != first.file) continue;
      steps.push_back(step);
      const bool is_setup = recipe.setup && step == &*recipe.setup;
      calls.push_back({candidate_.entry_of(*step), step->args, is_setup && needs_state});
    }
    const native::Code code{first.file, first.is_prebuilt, recipe.options,
                            candidate_.macros_of(first),
                            candidate_.job().facts()["architecture"].otherwise("").text()};
    const native::Module& module = files_.emplace_back(code, calls, steps).module;
    may_start_threads_ |= module.starts_threads() || module.links_others();
    if (!threads_) return;
    threads_->place_team(module);
    if (!first.is_prebuilt && !threads_->has_team() && asks_for_team(first.file)) {
      warn("its `#pragma omp parallel` has no effect; add `flags: [-fopenmp]`");
    }
  }

  static bool asks_for_team(const std::string& file) {
    const std::string text = native::without_comments(native::read_file(file));
    return text.find("pragma omp parallel") != std::string::npos;
  }

  uint64_t word_of(const Arg& arg, void* state) const {
    const Job& job = candidate_.job();
    switch (candidate_.recipe().meaning_of(arg)) {
      case Recipe::Meaning::scalar: return candidate_.bits_of(arg);
      case Recipe::Meaning::stream: return native::word_of(job.native_handle("queue"));
      case Recipe::Meaning::state: return native::word_of(state);
      default: break;
    }
    const Candidate::Part part = candidate_.part_of(arg);
    return part.buffer != nullptr ? native::word_of(job.native(part.buffer)) + part.offset_bytes
                                  : 0;
  }

  const Candidate& candidate_;
  uint64_t threads_before_ = threads_in_process();
  bool may_start_threads_ = false;
  std::optional<OwnThreads> threads_;
  std::list<File> files_;
};

}  // namespace assay::own
