#include "host/worker/open_report.hpp"

#include <assay/error.hpp>

#include "host/results/serial.hpp"

namespace assay::host {
namespace {

assay_status keep(void* written, const void* data, uint64_t bytes, const assay_sink* sink) {
  return guarded(sink, [&] {
    static_cast<std::string*>(written)->append(static_cast<const char*>(data), bytes);
  });
}

}  // namespace

std::string packed_event(std::string_view name, const Value& data) {
  return std::string(name) + '\0' + packed(data);
}

OpenReport::OpenReport(const assay_reporter& reporter, const std::string& kind,
                       const Value& options, uint64_t flags)
    : reporter_(reporter), output_{sizeof output_, &written_, flags, keep} {
  wants_ = call(reporter.open, reporter.data, kind.c_str(), ValueView(options).get(), &output_,
                &report_);
}

OpenReport::~OpenReport() {
  if (is_open_) reporter_.close(report_, Reply().sink());
}

std::string OpenReport::send(const Words& events) {
  for (const std::string& event : events) {
    const Value data = unpacked(std::string_view(event).substr(event.find('\0') + 1));
    call(reporter_.event, report_, event.c_str(), ValueView(data).get());
  }
  return std::exchange(written_, {});
}

std::string OpenReport::close() {
  is_open_ = false;
  Reply reply;
  reply.check(reporter_.close(report_, reply.sink()) == 0 ? ASSAY_OK : ASSAY_FAILED);
  return std::exchange(written_, {});
}

}  // namespace assay::host
