#include "host/registry/code_listener.hpp"

#include <algorithm>
#include <cctype>
#include <memory>
#include <mutex>

#include <assay/error.hpp>

#include "host/system/files.hpp"

namespace assay::host {
namespace {

struct CodeListener {
  CodeReport& report;
  std::string folder;
};
CodeListener* code_listener = nullptr;
std::mutex listener_mutex;

template <class Item>
void add_if_new(std::vector<Item>& items, const Value& given) {
  auto item = from_value<Item>(given);
  const Value value = to_value(item);
  if (std::ranges::none_of(items, [&](const Item& each) { return to_value(each) == value; }))
    items.push_back(std::move(item));
}

void add_code_item(const char* kind, const assay_value* given) noexcept {
  const std::lock_guard lock(listener_mutex);
  if (code_listener == nullptr || kind == nullptr) return;
  CodeReport& report = code_listener->report;
  const std::string name = kind;
  try {
    const Value item = copy_of(given);
    if (name == "loop") add_if_new(report.loops, item);
    if (name == "kernel") add_if_new(report.kernels, item);
    if (name == "grid") add_if_new(report.launches, item);
    if (name == "note") add_once(report.notes, item["text"].text());
  } catch (const std::exception& fault) {
    add_once(report.notes, "A plugin's report of a " + name + " is left out: " + fault.what());
  }
}

assay_status keep_code_file(const char* name, const char* contents, const void* data,
                            uint64_t bytes, const assay_sink* sink) {
  return guarded(sink, [&] {
    const std::lock_guard lock(listener_mutex);
    if (code_listener == nullptr) throw Failed("the code report has ended");
    if (name == nullptr || contents == nullptr) throw Invalid("a file needs a name and contents");
    const std::string path = free_path(code_listener->folder, name);
    write_file_atomically(path, {static_cast<const char*>(data), bytes});
    code_listener->report.files.push_back({name_in(path), contents});
    give(sink, path);
  });
}

void set_listener(CodeListener* listener) {
  const std::lock_guard lock(listener_mutex);
  code_listener = listener;
}

}  // namespace

void listen_for_code(CodeReport& report, const std::string& folder,
                     const std::function<void()>& body) {
  CodeListener listener{report, folder};
  const auto stop = [](CodeListener* /*listener*/) { set_listener(nullptr); };
  const std::unique_ptr<CodeListener, decltype(stop)> listening(&listener);
  set_listener(&listener);
  body();
}

const assay_code_report* code_report_service() {
  static constexpr assay_code_report table{sizeof table, add_code_item, keep_code_file};
  const std::lock_guard lock(listener_mutex);
  return code_listener != nullptr ? &table : nullptr;
}

std::string free_path(const std::string& folder, const std::string& wanted) {
  constexpr size_t longest_stem = 64;
  std::string name = wanted;
  for (char& letter : name) {
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0 && letter != '.') letter = '_';
  }
  const size_t dot = std::min(name.rfind('.'), name.size());
  const std::string stem = folder + "/" + name.substr(0, std::min(dot, longest_stem));
  std::string path = stem + name.substr(dot);
  for (int next = 2; exists(path); ++next)
    path = stem + "-" + std::to_string(next) + name.substr(dot);
  return path;
}

}  // namespace assay::host
