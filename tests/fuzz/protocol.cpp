// What comes from a worker is refused as Failed, or is the same messages however it arrives.
#include "host/worker/protocol.hpp"

#include <assay/error.hpp>

#include "host/results/round.hpp"
#include "host/results/serial.hpp"
#include "host/system/record.hpp"
#include "tests/fuzz/targets.hpp"

namespace assay::fuzz {
namespace {

using namespace host;

template <class Record>
void check_as(const Value& message) {
  Value read;
  try {
    read = to_value(from_value<Record>(message));
  } catch (const std::invalid_argument&) {
    return;
  }
  require(to_json(to_value(from_value<Record>(read))) == to_json(read), "a record changes");
}

/// Each framed again, as far as they are sound.
template <class Message>
Words messages_in(std::string_view bytes, size_t piece) {
  Words messages;
  std::string received;
  try {
    for (size_t at = 0; at < bytes.size(); at += piece) {
      received += bytes.substr(at, piece);
      while (const auto message = take_message<Message>(received))
        messages.push_back(frame(*message));
    }
  } catch (const Failed&) {
    return messages;
  }
  return messages;
}

template <class Message>
Words check_messages(std::string_view bytes) {
  Words messages = messages_in<Message>(bytes, bytes.size());
  require(messages_in<Message>(bytes, 7) == messages, "how it is cut changes it");
  for (const std::string& framed : messages)
    require(messages_in<Message>(framed, framed.size()) == Words{framed}, "a message changes");
  return messages;
}

bool check_protocol(std::string_view bytes) {
  const Words from_worker = check_messages<WorkerMessage>(bytes);
  for (std::string framed : from_worker) {
    const auto message = take_message<WorkerMessage>(framed).value();
    if (const auto* answered = std::get_if<Answered>(&message)) check_as<Round>(answered->answer);
  }
  return !check_messages<AnyRequest>(bytes).empty() || !from_worker.empty();
}

Words protocol_seeds() {
  Round round;
  round.work = Work{.flops = UINT64_MAX, .arithmetic = "f32"};
  round.samples_ns = {1.5, 2e9};
  round.metrics = Value::Map{{"a", Value::List{true, -1, "text", Value()}}};
  round.log = {{LogLevel::debug, "\xff"}};
  return {frame<WorkerMessage>(LogEntry{LogLevel::normal, "text"}) +
              frame<WorkerMessage>(Answered{to_value(round)}),
          frame<WorkerMessage>(Refused{ASSAY_WRONG, "why"}), frame<AnyRequest>(RunCase{})};
}

}  // namespace

const Target protocol{check_protocol, protocol_seeds};

}  // namespace assay::fuzz
