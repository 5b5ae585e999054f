#include "host_functions.hpp"

#include <algorithm>

#include <assay/host.hpp>

#include "common/code_report.hpp"
#include "common/comments.hpp"
#include "native_code/build.hpp"
#include "native_code/source_text.hpp"
#include "redefined_knobs.hpp"

namespace assay::own {
namespace {

/// The steps that are host functions of one file, and how to compile it.
struct SourceFile {
  native::UserCode code;
  std::vector<const Step*> steps;
  std::vector<native::Call> calls;
};

SourceFile source_file_of(const Candidate& candidate, const Step& first) {
  const SolutionDefinition& solution = candidate.solution;
  std::vector<const Step*> steps = solution.steps();
  const bool needs_state =
      std::ranges::any_of(steps, [](const Step* step) { return step->takes("state"); });
  std::erase_if(steps, [&](const Step* step) {
    return step->is_kernel || step->code.file != first.code.file;
  });
  std::vector<native::Call> calls;
  for (const Step* step : steps) {
    const bool is_setup = solution.setup && step == &*solution.setup;
    calls.push_back({candidate.entry_of(*step), step->args});
    if (is_setup && needs_state) calls.back().result = native::Call::Result::pointer;
  }
  native::UserCode code = first.code;
  code.macros = candidate.macros_of(first);
  if (code.language != Language::prebuilt) refuse_redefined_knobs(code.file, code.macros);
  code.architecture = candidate.job.facts()["architecture"].otherwise("").text();
  return {code, steps, calls};
}

}  // namespace

HostFunctions::HostFunctions(const Candidate& candidate) : candidate_(candidate) {
  if (candidate.solution.backend == "cpu") threads_.emplace(candidate.job);
  for (const Step* step : candidate.solution.steps()) {
    if (!step->is_kernel && !calls_.contains(step)) load_file_of(*step);
  }
  if (threads_ && !may_start_threads_) threads_->pin_caller();
}

HostFunctions::~HostFunctions() {
  if (threads_) threads_->end_team();
  if (!threads_ || !may_start_threads_ || !threads_->has_threads_left()) return;
  for (native::Module& module : modules_) {
    module.never_unload();
    if (!module.starts_threads()) continue;
    warn("it leaves threads running, which may slow the cases after it; end them in `teardown`");
  }
}

void HostFunctions::compile(const Candidate& candidate) {
  Words files;
  for (const Step* step : candidate.solution.steps()) {
    if (step->is_kernel || step->code.language == Language::prebuilt ||
        !add_once(files, step->code.file))
      continue;
    const SourceFile file = source_file_of(candidate, *step);
    native::build(file.code, file.calls);
  }
}

void HostFunctions::load_file_of(const Step& first) {
  auto [code, steps, calls] = source_file_of(candidate_, first);
  code.is_reported = wants_code_report();
  const native::Module& module = modules_.emplace_back(code, calls);
  for (size_t at = 0; at < steps.size(); ++at) calls_[steps[at]] = {&module, at};

  may_start_threads_ |= module.starts_threads() || module.links_others();
  if (!threads_) return;
  threads_->place_team([&](const char* name) { return module.find(name); });
  if (code.language == Language::prebuilt || threads_->has_team()) return;
  const std::string text = without_comments(native::read_spliced(code.file));
  if (text.find("pragma omp parallel") != std::string::npos)
    warn("its `#pragma omp parallel` has no effect; add `flags: [-fopenmp]`");
}

native::BoundCall HostFunctions::bind(const Step& step, void* state) const {
  std::vector<uint64_t> words;
  words.reserve(step.args.size());
  for (const Arg& arg : step.args) words.push_back(word_of(arg, state));
  const auto [module, index] = calls_.at(&step);
  return module->bind(index, std::move(words));
}

uint64_t HostFunctions::word_of(const Arg& arg, void* state) const {
  const Job& job = candidate_.job;
  if (arg.is_scalar()) return native::scalar_bits(arg, candidate_.names);
  if (arg.kind == Arg::Kind::stream) return native::word_of(job.native_handle("queue"));
  if (arg.kind == Arg::Kind::state) return native::word_of(state);
  const BufferRange range = candidate_.range_of(arg);
  if (range.buffer == nullptr) return 0;
  return native::word_of(job.native(range.buffer)) + range.offset_bytes;
}

void HostFunctions::add_details(Value& details) const {
  Words compilers;
  for (const native::Module& module : modules_) add_once(compilers, module.compiler());
  std::erase(compilers, "");
  if (!compilers.empty()) details.set("compiler", join(compilers));
  if (threads_ && !may_start_threads_)
    details.set("threading", threads_->has_team() ? "openmp" : "none");
}

}  // namespace assay::own
