// Writing a reporter in C++: derive one class from Report. reporter.h lists the events.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <string_view>

#include <assay/error.hpp>
#include <assay/plugin.hpp>
#include <assay/reporter.h>
#include <assay/schema.hpp>

namespace assay {

class Output {
 public:
  explicit Output(const assay_output* output) : output_(whole(output)) {}

  bool colour() const { return (output_.flags & ASSAY_OUTPUT_COLOUR) != 0; }
  bool unicode() const { return (output_.flags & ASSAY_OUTPUT_UNICODE) != 0; }
  void write(std::string_view text) const {
    call(output_.write, output_.context, text.data(), text.size());
  }

 private:
  assay_output output_;
};

/// The derived class has a constructor `(Output output, const Value& options)`.
struct Report {
  Value wants;  ///< The `samples` and the `log_level` of reporter.h.

  virtual ~Report() = default;
  virtual void event(std::string_view name, const Value& data) = 0;
  virtual void finish() {}
};

struct ReporterInfo {
  const char* name;
  const char* help;
  std::vector<const char*> kinds{"run"};
  std::vector<Field> options{};
};

namespace detail {

template <class Derived>
std::unique_ptr<Report> make_report(Output output, const Value& options) {
  return std::make_unique<Derived>(output, options);
}

}  // namespace detail

/// Offers a reporter; once for each class. Name a class for each of `info.kinds`, in their order,
/// or one class for them all.
template <std::derived_from<Report>... Classes>
void add_reporter(Plugin& plugin, ReporterInfo info) {
  info.kinds.push_back(nullptr);
  static const std::vector<const char*> kinds = std::move(info.kinds);
  const auto open = [](void*, const char* kind, const assay_value* options,
                       const assay_output* output, assay_report** report, const assay_sink* sink) {
    return guarded(sink, [&] {
      constexpr std::array makers{&detail::make_report<Classes>...};
      const auto named = std::find(kinds.begin(), kinds.end() - 1, std::string_view(kind));
      const size_t place = std::min(static_cast<size_t>(named - kinds.begin()), makers.size() - 1);
      std::unique_ptr<Report> made = makers.at(place)(Output(output), copy_of(options));
      give(sink, made->wants);
      *report = reinterpret_cast<assay_report*>(made.release());
    });
  };
  const auto event = [](assay_report* report, const char* name, const assay_value* data,
                        const assay_sink* sink) {
    return guarded(sink, [&] { reinterpret_cast<Report*>(report)->event(name, copy_of(data)); });
  };
  const auto close = [](assay_report* report, const assay_sink* sink) -> uint64_t {
    const std::unique_ptr<Report> owned(reinterpret_cast<Report*>(report));
    return guarded(sink, [&] { owned->finish(); }) == ASSAY_OK ? 0 : 1;
  };
  static const Schema options(std::move(info.options));
  static const assay_reporter table{sizeof table,  nullptr, info.name, info.help, kinds.data(),
                                    options.get(), open,    event,     close};
  plugin.add(ASSAY_REPORTER, &table);
}

}  // namespace assay
