// What a plugin may ask of the host: its log, its compile cache and its expressions.
#pragma once

#include <string>

#include <assay/error.hpp>
#include <assay/plugin.h>
#include <assay/services.h>

namespace assay {

namespace detail {
/// Null until the plugin is entered, as when a unit test links its code directly.
inline const assay_host* host = nullptr;

template <class Table>
const Table* service(const char* name) {
  return host != nullptr ? static_cast<const Table*>(host->service(name)) : nullptr;
}

inline const assay_expressions& expressions() {
  const auto* table = service<assay_expressions>(ASSAY_EXPRESSIONS);
  if (table == nullptr) throw Unavailable("this host evaluates no expressions");
  return *table;
}
}  // namespace detail

inline void log(uint32_t level, const std::string& text) {
  if (detail::host != nullptr) detail::host->log(level, text.c_str());
}

/// Says what may spoil the number and what to do about it. It stays in the case's result.
inline void warn(const std::string& text) { log(ASSAY_LOG_WARNING, text); }

/// The code stored under `key`; or else what `compile` returns, as a std::string, now stored there.
template <class Compile>
std::string cached(const std::string& key, Compile&& compile) {
  const auto* cache = detail::service<assay_compile_cache>(ASSAY_COMPILE_CACHE);
  if (cache == nullptr) return compile();
  std::string code;
  const auto keep = [](void* to, const void* found, uint64_t bytes) noexcept {
    static_cast<std::string*>(to)->assign(static_cast<const char*>(found), bytes);
  };
  cache->load(key.c_str(), keep, &code);
  if (code.empty()) {
    code = compile();
    cache->store(key.c_str(), code.data(), code.size());
  }
  return code;
}

ASSAY_OUT_OF_LINE Value evaluate(const std::string& expression, const Value& names) {
  return call(detail::expressions().evaluate, expression.c_str(), ValueView(names).get());
}

ASSAY_OUT_OF_LINE double read_number(const std::string& text) {
  return call(detail::expressions().number, text.c_str()).real();
}

}  // namespace assay
