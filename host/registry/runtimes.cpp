#include "host/registry/runtimes.hpp"

#include <map>

#include "host/abi/schema.hpp"

namespace assay::host {
namespace {

std::map<const void*, Runtime> required_runtimes;

void require_runtime(const void* data, const char* const* command,
                     const char* const* preload) noexcept {
  if (data != nullptr) required_runtimes[data] = {copy_texts(command), copy_texts(preload)};
}

}  // namespace

const assay_runtimes* runtimes_service() {
  static constexpr assay_runtimes table{sizeof table, require_runtime};
  return &table;
}

Runtime runtime_required_by(const void* data) {
  const auto found = required_runtimes.find(data);
  return found != required_runtimes.end() ? found->second : Runtime{};
}

}  // namespace assay::host
