// C++ code throws; the ABI returns a status and explains. These turn each into the other.
#pragma once

#include <new>
#include <stdexcept>
#include <string>

#include <assay/base.h>
#include <assay/value.hpp>

namespace assay {

class Error : public std::runtime_error {
 public:
  Error(assay_status status, const std::string& cause) : runtime_error(cause), status_(status) {}
  assay_status status() const { return status_; }

 private:
  assay_status status_;
};

template <assay_status Status>
struct ErrorOf : Error {
  explicit ErrorOf(const std::string& cause) : Error(Status, cause) {}
};
using Failed = ErrorOf<ASSAY_FAILED>;
using Unsupported = ErrorOf<ASSAY_UNSUPPORTED>;
using Unavailable = ErrorOf<ASSAY_UNAVAILABLE>;
using Invalid = ErrorOf<ASSAY_INVALID>;
using Wrong = ErrorOf<ASSAY_WRONG>;

/// Throws the one of these that the status stands for.
[[noreturn]] ASSAY_OUT_OF_LINE void throw_for(assay_status status, const std::string& cause) {
  switch (status) {
    case ASSAY_UNSUPPORTED: throw Unsupported(cause);
    case ASSAY_UNAVAILABLE: throw Unavailable(cause);
    case ASSAY_INVALID: throw Invalid(cause);
    case ASSAY_WRONG: throw Wrong(cause);
    default: throw Failed(cause);
  }
}

/// The callee's side: runs `body`, and turns whatever it throws into a status and an explanation.
template <class Body>
assay_status guarded(const assay_sink* sink, Body&& body) noexcept {
  try {
    body();
    return ASSAY_OK;
  } catch (const Error& error) {
    sink->explain(sink->context, error.what());
    return error.status();
  } catch (const std::bad_alloc&) {
    sink->explain(sink->context, "out of host memory");
  } catch (const std::exception& error) {
    sink->explain(sink->context, error.what());
  } catch (...) {
    sink->explain(sink->context, "an exception of an unknown type");
  }
  return ASSAY_FAILED;
}

ASSAY_OUT_OF_LINE void give(const assay_sink* sink, const Value& value) {
  sink->give(sink->context, ValueView(value).get());
}

/// The caller's side: a sink that keeps what it is told.
class Reply {
 public:
  Reply() = default;
  Reply(const Reply&) = delete;
  Reply& operator=(const Reply&) = delete;

  const assay_sink* sink() { return &sink_; }
  Value take() { return std::move(value_); }

  /// Throws, with the explanation, unless the call succeeded and what it gave could be read.
  void check(assay_status status) {
    if (status != ASSAY_OK || is_unreadable_) raise(status);
  }

 private:
  [[noreturn]] ASSAY_OUT_OF_LINE void raise(assay_status status) {
    is_unreadable_ = false;
    std::string cause = std::exchange(cause_, {});
    if (cause.empty())
      cause = "a plugin returned status " + std::to_string(status) + " unexplained";
    throw_for(status, cause);
  }

  ASSAY_OUT_OF_LINE static void keep_cause(void* context, const char* text) noexcept {
    std::string& cause = static_cast<Reply*>(context)->cause_;
    if (text != nullptr) cause.append(cause.empty() ? "" : "\n").append(text);
  }
  ASSAY_OUT_OF_LINE static void keep_value(void* context, const assay_value* value) noexcept {
    auto* self = static_cast<Reply*>(context);
    try {
      self->value_ = copy_of(value);
    } catch (const std::exception& error) {
      self->is_unreadable_ = true;
      keep_cause(context, error.what());
    }
  }

  assay_sink sink_{sizeof sink_, this, keep_cause, keep_value};
  std::string cause_;
  Value value_;
  bool is_unreadable_ = false;
};

/// Calls a function of the ABI, whose last parameter is a sink. Returns what it gave, or throws.
template <class Function, class... Arguments>
Value call(Function function, Arguments... arguments) {
  Reply reply;
  reply.check(function(arguments..., reply.sink()));
  return reply.take();
}

}  // namespace assay
