#include "module.hpp"

#include <algorithm>
#include <atomic>

#include <dlfcn.h>
#include <sys/mman.h>

#include "build.hpp"
#include "glue.hpp"

namespace assay::native {
namespace {

/// The loader takes a name that it has loaded before to mean the same library, and descriptors'
/// numbers recur. So a serial number is spelt into the path, in steps that lead nowhere.
std::string unique_path_of(const Descriptor& file) {
  static std::atomic<uint64_t> loaded;
  std::array<char, 32> process{};  // A debugger would take "self" to mean itself.
  const bool has_number = readlink("/proc/self", process.data(), process.size() - 1) > 0;
  std::string path = fmt::format("/proc/{}/fd/", has_number ? process.data() : "self");
  for (uint64_t serial = loaded++; serial > 0; serial /= 2) path += serial % 2 == 0 ? "/" : "./";
  return path + std::to_string(file.get());
}

/// Keeps a runtime loaded for good, as its threads and its drivers' callbacks outlive its users.
void keep_library_of(void* symbol) {
  Dl_info found{};
  if (symbol == nullptr || dladdr(symbol, &found) == 0) return;
  if (void* held = dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE)) dlclose(held);
}

bool is_loaded(const std::string& name) {
  void* held = dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (held != nullptr) dlclose(held);
  return held != nullptr;
}

}  // namespace

void BoundCall::fail(const char* complaint) const {
  throw Failed(
      fmt::format("after {}, the GPU's runtime says: {}. With no `grid`, an entry is called "
                  "as a host function; a __global__ one needs `grid` and `block`",
                  entry_, complaint));
}

Module::Module(const Code& code, std::vector<Call> calls)
    : calls_(std::move(calls)), file_(code.file), is_prebuilt_(code.is_prebuilt) {
  if (is_prebuilt_) {
    load(file_, code);
    return;
  }
  const Built built = build(code, calls_);
  compiler_ = built.compiler;
  links_others_ = !code.options.libraries.empty() && code.options.libraries != Words{"m"};
  links_others_ |= std::ranges::any_of(code.options.flags, [](const std::string& flag) {
    return (flag.starts_with("-l") && flag != "-lm") || flag.find(".so") != std::string::npos;
  });
  starts_threads_ = std::ranges::any_of(
      Words{"pthread_create", "thrd_create", "_M_start_thread"},
      [&](const std::string& symbol) { return built.image.find(symbol) != std::string::npos; });
  // From memory: that leaves nothing behind, and works where /tmp is mounted noexec.
  image_ = Descriptor(memfd_create(name_of(file_).substr(0, 200).c_str(), MFD_CLOEXEC));
  write_all(image_, built.image, "the code of " + file_ + " to memory");
  load(unique_path_of(image_), code);
}

void Module::load(const std::string& path, const Code& code) {
  for (const std::string& library : code.options.libraries) {
    if (library.starts_with('/') && is_loaded(name_of(library)) && !is_loaded(library)) {
      throw Failed(
          fmt::format("another {} is loaded already, and would run in the place of {}; "
                      "give each a name of its own",
                      name_of(library), library));
    }
  }
  const FloatingPointState before;
  handle_ = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle_ == nullptr) {
    std::string_view cause = dlerror();
    if (cause.starts_with(path + ": ")) cause.remove_prefix(path.size() + 2);
    throw Failed(fmt::format("cannot load {}: {}", file_, cause));
  }
  for (const char* runtime : {"omp_get_thread_num", "cudaGetLastError", "hipGetLastError"}) {
    keep_library_of(find(runtime));
  }
}

Module::~Module() {
  if (handle_ != nullptr) dlclose(handle_);
}

void* Module::find(const char* symbol) const { return dlsym(handle_, symbol); }

BoundCall Module::bind(size_t call, std::vector<uint64_t> words) const {
  const Call& wanted = calls_.at(call);
  BoundCall bound;
  bound.entry_ = wanted.entry;
  bound.function_ = find((is_prebuilt_ ? wanted.entry : glue_name(call)).c_str());
  if (bound.function_ == nullptr) {
    throw Failed(
        fmt::format("{} exports no {}; in C++, declare it extern \"C\" or give its mangled "
                    "name, which `nm -D` shows",
                    file_, in_quotes(wanted.entry)));
  }
  if (is_prebuilt_) {
    bound.registers_ = Registers(wanted.args, words);
  } else {
    bound.glue_ = reinterpret_cast<Glue>(bound.function_);
    bound.words_ = std::move(words);
  }
  return bound;
}

}  // namespace assay::native
