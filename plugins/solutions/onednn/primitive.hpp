// What running a oneDNN primitive takes: threads, an engine with its stream, and bound arguments.
#pragma once

#include <assay/threads.hpp>

#include "api.hpp"

namespace assay::onednn {

/// oneDNN's OpenMP threads, one on the CPU of each of the device's. They end with it, as idle ones
/// spin.
class Team {
 public:
  explicit Team(const Job& job);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  /// OpenMP ends the threads that a region leaves out, so call it again after another primitive.
  void pin() const;

 private:
  Threads threads_;
};

struct Engine {
  explicit Engine(const Job& job);

  Team team;
  Owned<dnnl_engine> engine;
  Owned<dnnl_stream> stream;
};

class Primitive {
 public:
  /// Takes its scratchpad from the job's workspace.
  Primitive(const Job& job, const Engine& engine, Plan plan);

  /// oneDNN's name for the implementation that it chose.
  std::string kernel() const;
  /// Of one of DNNL_ARG_SRC and the like.
  const MemoryDesc* layout(int argument) const;
  void bind(int argument, void* address) { bind(argument, layout(argument), address); }
  void bind(int argument, const MemoryDesc* layout, void* address);
  /// Binds it to new workspace, and returns that.
  void* bind_workspace(const Job& job, int argument);
  void run() const;

 private:
  const Engine& engine_;
  Plan plan_;
  Owned<dnnl_primitive> primitive_;
  std::vector<Owned<dnnl_memory>> memories_;
  std::vector<dnnl_exec_arg_t> arguments_;
};

}  // namespace assay::onednn
