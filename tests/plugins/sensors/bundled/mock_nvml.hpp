// What the stand-in for NVML answers. It has two cards, and the second holds a MIG instance.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

struct MockNvml {
  static constexpr const char* card_uuid = "00000000-0000-0000-0000-00000000000a";
  static constexpr const char* instance_uuid = "00000000-0000-0000-0000-00000000000c";
  static constexpr const char* card_pci = "0000:3b:00.0";
  static constexpr const char* divided_pci = "0000:5e:00.0";

  int start_status = 0;
  int sessions = 0;
  int query_status = 0;           ///< Of every query about a card's state.
  std::set<std::string> lacking;  ///< Functions that say "not supported".
  uint64_t reasons = 1;           ///< Idle.
  uint64_t uncorrected = 0;
  std::optional<uint32_t> pcie_replays;
  std::map<std::pair<uint32_t, uint32_t>, uint64_t> nvlink_fields;  ///< By field and link, of two.
  std::optional<std::array<uint32_t, 4>> remapped_rows;             ///< In the call's order.
  std::optional<std::array<uint32_t, 3>> retired_pages;  ///< Of each cause, and whether pending.
  struct Xid {
    uint64_t code;
    bool on_divided_card = false;
    uint32_t instance = 0xffffffff;  ///< The one that it has is 5.
  };
  std::vector<Xid> xids;  ///< Each event set gets those of its card that come after it listens.
  bool lost_another = false;
  int event_sets = 0;
  std::vector<uint32_t> computing;
  std::vector<uint32_t> drawing;
};

extern "C" MockNvml* mock_nvml();
