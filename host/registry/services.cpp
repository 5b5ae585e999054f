#include "host/registry/services.hpp"

#include <mutex>

#include <assay/error.hpp>
#include <assay/services.h>

#include "common/file_cache.hpp"
#include "host/registry/code_listener.hpp"
#include "host/registry/disk_cache.hpp"
#include "host/registry/ranks_service.hpp"
#include "host/registry/runtimes.hpp"
#include "host/registry/source_list.hpp"
#include "host/suite/expression.hpp"
#include "host/system/log.hpp"

namespace assay::host {
namespace {

constexpr size_t most_warnings = 32;
Words warnings;
std::vector<LogEntry> messages;
std::mutex warning;

void plugin_log(uint32_t level, const char* text) noexcept {
  if (text == nullptr) return;
  const std::lock_guard lock(warning);
  if (level != ASSAY_LOG_WARNING) {
    const LogLevel ours = level == ASSAY_LOG_VERBOSE ? LogLevel::verbose : LogLevel::debug;
    if (logs(ours)) log(ours, text);
    if (messages.size() < most_warnings) messages.push_back({ours, text});
    return;
  }
  if (warnings.size() < most_warnings) add_once(warnings, text);
}

constexpr assay_compile_cache compile_cache{
    sizeof compile_cache,
    [](const char* key, void (*found)(void*, const void*, uint64_t), void* context) noexcept {
      if (const auto code = load_cached("compiled", key))
        found(context, code->data(), code->size());
    },
    [](const char* key, const void* code, uint64_t bytes) noexcept {
      store_cached("compiled", key, {static_cast<const char*>(code), bytes});
    }};

constexpr FileCache file_cache{
    [](const char* name, const assay_sink* sink) {
      return guarded(sink, [&] { give(sink, find_cached_file("compiled", name).value_or("")); });
    },
    [](const char* name, const void* data, uint64_t bytes) noexcept {
      store_cached_file("compiled", name, {static_cast<const char*>(data), bytes});
    }};

constexpr assay_expressions expressions{
    sizeof expressions,
    [](const char* text, const assay_value* names, const assay_sink* sink) {
      return guarded(sink, [&] { give(sink, evaluate(text, names_in(copy_of(names)))); });
    },
    [](const char* text, const assay_sink* sink) {
      return guarded(sink, [&] {
        give(sink, trim(text).ends_with('%') ? parse_fraction(text) : parse_real(text));
      });
    }};

const void* find_service(const char* name) noexcept {
  if (std::string_view(name) == ASSAY_COMPILE_CACHE) return &compile_cache;
  if (std::string_view(name) == FileCache::name) return &file_cache;
  if (std::string_view(name) == ASSAY_EXPRESSIONS) return &expressions;
  if (std::string_view(name) == ASSAY_RANKS) return ranks_service();
  if (std::string_view(name) == ASSAY_RUNTIMES) return runtimes_service();
  if (std::string_view(name) == ASSAY_SOURCES) return sources_service();
  if (std::string_view(name) == ASSAY_CODE_REPORT) return code_report_service();
  return nullptr;
}

}  // namespace

const assay_host* host_table() {
  static constexpr assay_host table{sizeof table, ASSAY_ABI_MAJOR, ASSAY_ABI_MINOR, plugin_log,
                                    find_service};
  return &table;
}

Words take_plugin_warnings() {
  const std::lock_guard lock(warning);
  return std::exchange(warnings, {});
}

std::vector<LogEntry> take_plugin_log() {
  const std::lock_guard lock(warning);
  return std::exchange(messages, {});
}

}  // namespace assay::host
