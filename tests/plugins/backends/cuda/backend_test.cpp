// What the cuda and hip backends do on any device: on the mock driver, and on a real card.
#include <thread>

#include "card.hpp"
#include "platform.hpp"

namespace assay::test {
namespace {

using testing::AllOf;
using testing::Gt;

std::string pattern(size_t length) {
  std::string bytes(length, '\0');
  char* byte = bytes.data();
  for (size_t at = 0; at < length; ++at) byte[at] = static_cast<char>(at % 251);
  return bytes;
}

class Backend : public OnPlatform {
 protected:
  const char* backend = GetParam().backend;
};

TEST_P(Backend, ReadsBackWhatWasWrittenInEachPlaceAcrossTheWholeRing) {
  Card card(backend);
  const std::string bytes = pattern((9 << 20) + 13);
  for (const uint32_t place : {ASSAY_PLACE_DEVICE, ASSAY_PLACE_PAGEABLE, ASSAY_PLACE_PINNED}) {
    assay_buffer* buffer = card.allocate(bytes.size() + 8, place);
    card.write(buffer, 0, "<<<");
    card.write(buffer, 3 + bytes.size(), ">>>>>");
    card.write(buffer, 3, bytes);
    card.write(buffer, 5, "");
    EXPECT_TRUE(card.read(buffer, 1, bytes.size() + 3) == "<<" + bytes + ">") << place;
    EXPECT_THAT([&] { card.read(buffer, 9, bytes.size()); }, Refuses<Failed>("outside a buffer"));
  }
}

TEST_P(Backend, ReadsAndWritesFromThreadsThatHaveNoContext) {
  Card card(backend);
  assay_buffer* buffer = card.allocate(4);
  std::thread([&] { EXPECT_NO_THROW(card.write(buffer, 0, "abcd")); }).join();
  std::thread([&] { EXPECT_EQ(card.read(buffer, 1, 2), "bc"); }).join();
}

TEST_P(Backend, CopiesForSeveralThreadsAtOnceAfterTheWorkBeforeThem) {
  Card card(backend);
  constexpr size_t part_bytes = 700'000;
  const std::string bytes = pattern(5 * part_bytes);
  assay_buffer* buffer = card.allocate(bytes.size());
  card.launch(card.compile(), buffer, 0, {.grid = {bytes.size() / 256, 1, 1}});
  std::vector<std::jthread> threads;
  for (size_t at = 0; at < bytes.size(); at += part_bytes) {
    threads.emplace_back([&, at] {
      card.write(buffer, at, bytes.substr(at, part_bytes));
      EXPECT_TRUE(card.read(buffer, at, part_bytes) == bytes.substr(at, part_bytes));
    });
  }
  threads.clear();
  EXPECT_TRUE(card.read(buffer, 0, bytes.size()) == bytes);
}

TEST_P(Backend, CopiesBetweenPlacesInOrder) {
  Card card(backend);
  assay_buffer* last = card.allocate(1000, ASSAY_PLACE_PAGEABLE);
  card.write(last, 0, pattern(1000));
  for (const uint32_t place : {ASSAY_PLACE_DEVICE, ASSAY_PLACE_DEVICE, ASSAY_PLACE_PINNED,
                               ASSAY_PLACE_DEVICE, ASSAY_PLACE_PAGEABLE}) {
    assay_buffer* next = card.allocate(1000, place);
    card.copy(next, 0, last, 1000);
    last = next;
  }
  EXPECT_EQ(card.read(last, 0, 1000), pattern(1000));
}

TEST_P(Backend, CopiesToAPeerAndStaysOnItsOwnDevice) {
  if (devices.size() < 2) GTEST_SKIP() << "this needs a second GPU";
  Card card(backend);
  assay_buffer* far = nullptr;
  try {
    card.allocate(8, ASSAY_PLACE_PEER, 1);
    far = card.allocate(8, ASSAY_PLACE_PEER, 1);
  } catch (const Unsupported& apart) {
    if (mock != nullptr) throw;
    GTEST_SKIP() << apart.what();
  }
  assay_buffer* near = card.allocate(4);
  card.write(near, 0, "abcd");
  card.write(far, 0, "12345678");
  card.copy(far, 2, near, 4);
  EXPECT_EQ(card.read(far, 0, 8), "12abcd78");
}

TEST_P(Backend, SkipsWhatDoesNotFitAndSaysWhatIsFree) {
  Card card(backend);
  const uint64_t all = devices[0]["memory_bytes"].count();
  EXPECT_THAT(card.free_bytes(), AllOf(Gt(0U), testing::Lt(all)));
  EXPECT_THAT([&] { card.allocate(2 * all); }, Refuses<Unsupported>("is free"));
  EXPECT_NO_THROW(card.allocate(1 << 20));
}

TEST_P(Backend, LaunchesATemplateOnAPartOfABuffer) {
  Card card(backend);
  assay_buffer* out = card.allocate(256 + 4 * 192);
  card.write(out, 252, std::string(4, '\0'));
  card.launch(card.compile(), out, 1000, {.grid = {3, 1, 1}}, 256);
  EXPECT_EQ(card.read_number(out, 252), 0U);
  EXPECT_EQ(card.read_number(out, 256), 1000U);
  EXPECT_EQ(card.read_number(out, 256 + 4 * 191), 1191U);
}

TEST_P(Backend, MakesMacrosOfDefinesAndReportsErrorsAtTheSourcesOwnLines) {
  Card card(backend);
  const std::string source = R"(static_assert(N == -3 && ON && HALF / 2 == 0.5, "");
      static_assert(sizeof(TYPE) == 8, "");
      __global__ void plain() {})";
  Value defines = Value::Map{{"N", -3}, {"ON", true}, {"HALF", 1.0}, {"TYPE", "unsigned long"}};
  EXPECT_NO_THROW(card.compile(source, "plain", defines));
  EXPECT_THAT([&] { card.compile(source, "absent", defines); }, Refuses<Failed>("absent"));
  defines.set("TYPE", "char");
  EXPECT_THAT([&] { card.compile(source, "plain", defines); },
              testing::ThrowsMessage<Failed>(testing::ContainsRegex("mine.cu[(:]2[):]")));
}

TEST_P(Backend, NamesTheLimitThatALaunchPasses) {
  Card card(backend);
  assay_kernel* kernel = card.compile();
  assay_buffer* out = card.allocate(256);
  const auto launching = [&](const Shape& shape) {
    return [=, &card] { card.launch(kernel, out, 7, shape); };
  };
  const uint64_t shared = devices[0]["shared_bytes"].count();
  EXPECT_THAT(launching({.grid = {1ULL << 32U, 1, 1}}), Refuses<Unsupported>("blocks in x"));
  EXPECT_THAT(launching({.block = {64, 32, 1}}), Refuses<Unsupported>("limit of 1024"));
  EXPECT_THAT(launching({.shared_bytes = shared + 1}),
              Refuses<Unsupported>(std::to_string(shared)));
  EXPECT_THAT(launching({.grid = {1, 0, 1}}), Refuses<Invalid>("at least 1"));
  EXPECT_THAT([&] { card.launch(kernel, card.allocate(256, ASSAY_PLACE_PAGEABLE), 0); },
              Refuses<Unsupported>("pageable"));
  launching({.shared_bytes = shared})();
  EXPECT_EQ(card.read_number(out, 4), 8U);
}

INSTANTIATE_TEST_SUITE_P(Mock, Backend,
                         testing::Values(Platform{"cuda", "cuda", true},
                                         Platform{"hip_on_cuda", "hip", true, true}),
                         platform_name);
INSTANTIATE_TEST_SUITE_P(Gpu, Backend,
                         testing::Values(Platform{"cuda", "cuda"}, Platform{"hip", "hip"},
                                         Platform{"hip_on_cuda", "hip", false, true}),
                         platform_name);

}  // namespace
}  // namespace assay::test
