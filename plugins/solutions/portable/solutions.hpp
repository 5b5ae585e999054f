// The solutions called `portable`: one for each workload and language.
#pragma once

#include <array>

#include <assay/solution.hpp>

namespace assay::portable {

inline constexpr std::array languages{"cuda", "hip", "opencl"};

/// Making one of these only compiles, until it asks for a workspace.
template <class Derived>
struct CompiledAhead : Derived {
  using Derived::Derived;
  static void compile(const Job& job, const Value& knobs) { const Derived made(job, knobs); }
};

template <class Derived>
void offer(Plugin& plugin, const char* workload, const char* help) {
  for (const char* language : languages) {
    add_solution<CompiledAhead<Derived>>(
        plugin, {.name = "portable", .help = help, .workload = workload, .language = language});
  }
}

void add_streaming(Plugin& plugin);
void add_products(Plugin& plugin);
void add_attention(Plugin& plugin);
void add_row_operators(Plugin& plugin);
void add_microbenchmarks(Plugin& plugin);

}  // namespace assay::portable
