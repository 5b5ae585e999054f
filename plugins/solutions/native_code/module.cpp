#include "module.hpp"

#include <algorithm>
#include <atomic>

#include <dlfcn.h>
#include <fmt/core.h>

#include "build.hpp"
#include "common/files.hpp"
#include "foreign_call.hpp"

namespace assay::native {
namespace {

/// The loader takes a name that it has loaded before to mean the same library, and descriptors'
/// numbers recur. So a serial number is spelt into the path, as extra "/" and "./".
std::string unique_path_of(const Descriptor& file) {
  static std::atomic<uint64_t> loaded;
  std::string path = real_path("/proc/self") + "/fd/";  // A debugger would take "self" as itself.
  for (uint64_t serial = loaded++; serial > 0; serial /= 2) path += serial % 2 == 0 ? "/" : "./";
  return path + std::to_string(file.get());
}

bool is_loaded(const std::string& name, int flags = 0) {
  void* held = dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD | flags);
  if (held != nullptr) dlclose(held);
  return held != nullptr;
}

/// A runtime's threads and its driver's callbacks outlive the code that uses it.
void keep_library_loaded(void* symbol) {
  Dl_info found{};
  if (symbol != nullptr && dladdr(symbol, &found) != 0) is_loaded(found.dli_fname, RTLD_NODELETE);
}

}  // namespace

void BoundCall::fail(const char* error) const {
  throw Failed(
      fmt::format("after {}, the GPU's runtime says: {}. With no `grid`, an entry is called "
                  "as a host function; a __global__ one needs `grid` and `block`",
                  entry, error));
}

Module::Module(UserCode code, std::vector<Call> calls)
    : code_(std::move(code)), calls_(std::move(calls)) {
  if (code_.language == Language::prebuilt) {
    load(code_.file);
    return;
  }
  const BuiltLibrary built = build(code_, calls_);
  compiler_ = built.compiler;
  for (const char* symbol : {"pthread_create", "thrd_create", "_M_start_thread"})
    starts_threads_ |= built.bytes.find(symbol) != std::string::npos;
  for (const std::string& library : code_.options.libraries) {
    if (!library.starts_with('/') || !is_loaded(name_in(library)) || is_loaded(library)) continue;
    throw Failed(
        fmt::format("another {} is loaded already, and would run in the place of {}; "
                    "give each a name of its own",
                    name_in(library), library));
  }
  // Profilers read symbols from the file, after the run. But a file that is loaded already would
  // share its static variables, and the cache may be off or mounted noexec.
  if (!built.path.empty() && !is_loaded(built.path) && try_load(built.path)) return;
  in_memory_ = memory_file(name_in(code_.file).substr(0, 200).c_str());
  write_all(in_memory_.get(), built.bytes, "cannot copy the code of " + code_.file + " to memory");
  load(unique_path_of(in_memory_));
}

Module::~Module() {
  if (handle_ != nullptr) dlclose(handle_);
}

bool Module::try_load(const std::string& path) {
  const FloatingPointState before;
  handle_ = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle_ == nullptr) return false;
  for (const char* runtime : {"omp_get_thread_num", "cudaGetLastError", "hipGetLastError"})
    keep_library_loaded(find(runtime));
  return true;
}

void Module::load(const std::string& path) {
  if (try_load(path)) return;
  std::string_view cause = dlerror();
  if (cause.starts_with(path + ": ")) cause.remove_prefix(path.size() + 2);
  throw Failed(fmt::format("cannot load {}: {}", code_.file, cause));
}

void* Module::find(const char* symbol) const { return dlsym(handle_, symbol); }

bool Module::links_others() const {
  const BuildOptions& options = code_.options;
  const auto names_library = [](const std::string& flag) {
    return (flag.starts_with("-l") && flag != "-lm") || flag.find(".so") != std::string::npos;
  };
  return code_.language == Language::prebuilt ||
         (!options.libraries.empty() && options.libraries != Words{"m"}) ||
         std::ranges::any_of(options.flags, names_library);
}

BoundCall Module::bind(size_t call, std::vector<uint64_t> words) const {
  const Call& wanted = calls_.at(call);
  const bool is_prebuilt = code_.language == Language::prebuilt;
  void* function = find((is_prebuilt ? wanted.entry : trampoline_name(call)).c_str());
  if (function == nullptr) {
    throw Failed(
        fmt::format("{} exports no {}; in C++, declare it extern \"C\" or give its mangled "
                    "name, which `nm -D` shows",
                    code_.file, in_quotes(wanted.entry)));
  }
  const Trampoline trampoline = is_prebuilt ? foreign_trampoline(function, wanted, words)
                                            : reinterpret_cast<Trampoline>(function);
  return {wanted.entry, trampoline, std::move(words)};
}

}  // namespace assay::native
