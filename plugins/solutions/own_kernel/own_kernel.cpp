// Makes a solution of a user's source file or library, as a suite describes it.
#include <algorithm>
#include <list>

#include <fmt/core.h>
#include <sys/stat.h>

#include <assay/solution.hpp>

#include "common/hash.hpp"
#include "device_kernel.hpp"
#include "host_functions.hpp"
#include "native_code/include_scan.hpp"

namespace assay::own {
namespace {

/// A step that is ready: a kernel, or else a host function.
struct Action {
  const Step* step = nullptr;
  std::unique_ptr<Launch> kernel;
  native::BoundCall function;

  void* operator()() const {
    if (kernel == nullptr) return function();
    kernel->enqueue();
    return nullptr;
  }
};

Value describe_tile(const Candidate& candidate, const TileDefinition& tile) {
  const auto pair = [&](const char* key, const Words& sizes) {
    return Value::List{candidate.size(key, sizes[0]), candidate.size(key, sizes[1])};
  };
  const char* usual_batch = candidate.job.params()["batch"].is_integer() ? "batch" : "1";
  Value described = Value::Map{
      {"size", pair("tile.size", tile.size)},
      {"extent", pair("tile.extent", tile.extent)},
      {"batch", candidate.size("tile.batch", tile.batch.empty() ? usual_batch : tile.batch)},
      {"split_k", candidate.size("tile.split_k", tile.split_k)}};
  for (const Step& step : candidate.solution.launches) {
    if (!step.is_kernel) continue;
    uint64_t threads = 1;
    for (const std::string& size : step.block)
      threads = product({threads, candidate.size("block", size)});
    described.set("threads", threads);
    break;
  }
  return described;
}

/// Of the files that it depends on, as they are now. A library, which may be huge, counts by its
/// size and time.
std::string hash_of_code(const SolutionDefinition& solution) {
  std::string state;
  Words libraries = native::library_files(solution.launches[0].code.options);
  for (const Step* step : solution.steps()) {
    if (step->code.language == Language::prebuilt) {
      libraries.push_back(step->code.file);
    } else {
      state += native::scan_includes(step->code).hash;
    }
  }
  for (const std::string& library : libraries) {
    struct stat about {};
    stat(library.c_str(), &about);
    state += fmt::format("{} {}.{}\n", about.st_size, about.st_mtim.tv_sec, about.st_mtim.tv_nsec);
  }
  return hash_text(state);
}

bool is_input(const Tensor& tensor) {
  return tensor.role == ASSAY_ROLE_IN || tensor.role == ASSAY_ROLE_IN_OUT;
}

/// With every input, `setup` could do all the work untimed, and the entry only copy its answer.
void require_an_input_withheld(const Job& job, const Step& setup) {
  const auto is_withheld = [&](const Tensor& tensor) {
    return is_input(tensor) && !setup.takes(tensor.name);
  };
  if (std::ranges::none_of(job.tensors(), is_input) ||
      std::ranges::any_of(job.tensors(), is_withheld))
    return;
  throw Invalid(
      "`setup` takes every input, and is not timed; let it pack one operand, and pack the other in "
      "`launches`");
}

class OwnKernel : public Operation {
 public:
  /// Finds the faults that depend on no knob, before any memory is spent on tensors.
  static Value accept(const Job& job, const SolutionDefinition& solution) {
    if (solution.setup) require_an_input_withheld(job, *solution.setup);
    const Candidate candidate(solution, job, {});
    for (const Step* step : solution.steps()) {
      for (const Arg& arg : step->args) {
        if (arg.kind == Arg::Kind::tensor) candidate.range_of(arg);
        if (arg.is_scalar() && job.params().has(arg.text))
          native::scalar_bits(arg, candidate.names);
      }
    }
    return {};
  }

  static void compile(const Job& job, const Value& knobs, const SolutionDefinition& solution) {
    const Candidate candidate(solution, job, knobs);
    HostFunctions::compile(candidate);
    for (const Step* step : solution.steps()) {
      try {
        if (step->is_kernel) compile_kernel(candidate, *step);
      } catch (const Invalid&) {
        continue;  // Its arguments are checked after the compiling, and have no buffers here.
      }
    }
  }

  OwnKernel(const Job& job, const Value& knobs, const SolutionDefinition& solution)
      : candidate_(solution, job, knobs) {
    if (solution.tile) details.set("tile", describe_tile(candidate_, *solution.tile));
    details.set("code_hash", hash_of_code(solution));
    candidate_.allocate_workspace();
    host_functions_.emplace(candidate_);
    host_functions_->add_details(details);
    for (const Step& step : solution.launches) {
      launches_.push_back(prepare(step));
      // Without our stream it uses another, which a graph of ours would not record.
      const bool uses_other_stream =
          !step.is_kernel && solution.backend != "cpu" && !step.takes("stream");
      if (solution.synchronises || uses_other_stream) flags = ASSAY_OPERATION_SYNCHRONISES;
    }
    if (solution.teardown) teardown_ = prepare(*solution.teardown);
    if (solution.setup) setup_ = prepare(*solution.setup);
    // Tensors have no contents yet, and the checks will change them.
    Value::List repacked;
    for (const Tensor& tensor : job.tensors()) {
      if (solution.setup && is_input(tensor) && solution.setup->takes(tensor.name))
        repacked.emplace_back(tensor.name);
    }
    repacks = !repacked.empty();
    if (repacks) details.set("repacked", repacked);
    if (!repacks) set_up();
  }
  ~OwnKernel() override {
    try {
      tear_down();
    } catch (const std::exception& error) {
      warn(error.what());
    }
  }

  void enqueue() override {
    host_functions_->before_launches();
    for (const Action& launch : launches_) launch();
  }

  void repack() override {
    tear_down();
    const std::vector<uint64_t> before = hash_outputs();
    set_up();
    if (hash_outputs() != before) {
      throw Wrong("`setup` writes an output, and is not timed; do that in `entry`");
    }
  }

  /// The timed operations are over, and the reference is about to be computed again.
  Value metrics() override {
    floating_point_.restore();
    return {};
  }

 private:
  Action prepare(const Step& step) const {
    if (step.is_kernel) return {&step, compile_kernel(candidate_, step), {}};
    return {&step, nullptr, host_functions_->bind(step, nullptr)};
  }

  void set_up() {
    void* state = run_untimed(setup_, "setup");
    is_set_up_ = true;
    const auto give_state = [&](Action& action) {
      if (action.step == nullptr || !action.step->takes("state")) return;
      action.function = host_functions_->bind(*action.step, state);
    };
    for (Action& launch : launches_) give_state(launch);
    give_state(teardown_);
  }

  void tear_down() {
    if (std::exchange(is_set_up_, false)) run_untimed(teardown_, "teardown");
  }

  void* run_untimed(const Action& action, const char* key) const {
    if (action.step == nullptr) return nullptr;
    const Job& job = candidate_.job;
    const auto wait = [&] {
      if (job.backend().sync != nullptr) call(job.backend().sync, job.device());
    };
    const native::FloatingPointState before;
    // What the user's code throws must not outlive that code, so it is thrown anew.
    try {
      wait();
      void* state = action();
      wait();
      return state;
    } catch (const Error& error) {
      throw_for(error.status(), fmt::format("{}: {}", key, error.what()));
    } catch (const std::exception& error) {
      throw Failed(fmt::format("{}: {}", key, error.what()));
    } catch (...) {
      throw Failed(fmt::format("{} threw an exception", key));
    }
  }

  /// Of the outputs that `setup` is given, a part at a time.
  std::vector<uint64_t> hash_outputs() const {
    constexpr uint64_t part_bytes = 1U << 22U;
    const Job& job = candidate_.job;
    std::vector<uint64_t> hashes;
    std::string part;
    for (const Tensor& tensor : job.tensors()) {
      if (tensor.role == ASSAY_ROLE_IN || !setup_.step->takes(tensor.name)) continue;
      const uint64_t bytes = extent_bytes(tensor);
      for (uint64_t at = 0; at < bytes; at += part_bytes) {
        part.resize(std::min(part_bytes, bytes - at));
        call(job.backend().read, job.device(), tensor.buffer, tensor.offset_bytes + at, part.data(),
             part.size());
        hashes.push_back(hash64(part));
      }
    }
    return hashes;
  }

  native::FloatingPointState floating_point_;
  Candidate candidate_;
  std::optional<HostFunctions> host_functions_;
  std::vector<Action> launches_;
  Action setup_;
  Action teardown_;
  bool is_set_up_ = false;
};

const void* define(const Definition& definition, const Value& scope) {
  if (definition["source"].text().ends_with(".py") || definition["model"])
    throw Unsupported("a Python file needs the plugin python, which is not installed");
  static std::list<SolutionDefinition> solutions;
  const SolutionDefinition& solution = solutions.emplace_back(read_solution(definition, scope));
  if (solution.launches.empty()) return nullptr;
  for (const Step* step : solution.steps()) native::report_sources(step->code);
  const bool has_backend = !solution.backend.empty();
  const char* language = kernel_language(solution.launches[0].code.language);
  return make_solution<OwnKernel>({.name = solution.name.c_str(),
                                   .help = "Code that the suite names",
                                   .workload = solution.workload.c_str(),
                                   .backend = has_backend ? solution.backend.c_str() : nullptr,
                                   .language = has_backend ? nullptr : language},
                                  std::cref(solution));
}

}  // namespace
}  // namespace assay::own

ASSAY_PLUGIN(plugin) {
  assay::add_definer<assay::own::define>(
      plugin, {.name = "own_kernel",
               .help = "A solution from a source file or a library that a suite names",
               .role = ASSAY_SOLUTION});
}
