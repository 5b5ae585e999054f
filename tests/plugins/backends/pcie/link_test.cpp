#include "pcie/link.hpp"

#include <gtest/gtest.h>

#include "bus.hpp"

namespace assay::test {
namespace {

constexpr const char* gen3 = "8 GT/s";  // As older kernels spell it.
constexpr const char* gen4 = "16.0 GT/s PCIe";
constexpr const char* gen5 = "32.0 GT/s PCIe";

class PcieLink : public testing::Test {
 protected:
  /// Such as "4x16", with 0 for what is not stated. The last of the chain is called "gpu".
  std::string link_of(const std::vector<PciFunction>& chain) const {
    bus_.plug(chain);
    Value facts = Value::Map{{"pci", "gpu"}};
    pcie::add_link(facts);
    return std::to_string(facts["pcie_gen"].otherwise(0).count()) + "x" +
           std::to_string(facts["pcie_width"].otherwise(0).count());
  }

  Bus bus_;
};

TEST_F(PcieLink, HasTheLesserEndsGenerationAndTheNegotiatedLanes) {
  EXPECT_EQ(link_of({{"slot", "0x8086", gen4, "16"}, {"gpu", "0x10de", gen5, "16"}}), "4x16");
  EXPECT_EQ(link_of({{"slot", "0x8086", gen5, "8"}, {"gpu", "0x10de", gen3, "8"}}), "3x8");
}

TEST_F(PcieLink, EndsAtASwitchOnTheBoard) {
  EXPECT_EQ(link_of({{"root", "0x8086", gen3, "8"},
                     {"up", "0x1000", gen5, "8"},
                     {"slot", "0x1000", gen5, "16"},
                     {"gpu", "0x10de", gen5, "16"}}),
            "5x16");
}

TEST_F(PcieLink, LiesInFrontOfASwitchOnTheCard) {
  EXPECT_EQ(link_of({{"slot", "0x1022", gen3, "4"},
                     {"up", "0x1002", gen4, "4"},
                     {"down", "0x1002", gen4, "16"},
                     {"gpu", "0x1002", gen4, "16"}}),
            "3x4");
  EXPECT_EQ(link_of({{"slot", "0x8086", gen5, "16"},
                     {"up", "0x8086", gen4, "16"},
                     {"down", "0x8086", "2.5 GT/s PCIe", "1"},
                     {"gpu", "0x8086", "2.5 GT/s PCIe", "1"}}),
            "4x16");
}

TEST_F(PcieLink, HasNoWidthWhileTheDriverRestsLanes) {
  const std::vector<PciFunction> chain{{"slot", "0x1022", gen4, "1"}, {"gpu", "0x1002", gen4, "1"}};
  bus_.plug(chain);
  bus_.put("gpu", "pp_dpm_pcie", "0: 2.5GT/s, x1 310Mhz *\n1: 16.0GT/s, x16 619Mhz ");
  EXPECT_EQ(link_of(chain), "4x0");
  bus_.put("gpu", "pp_dpm_pcie", "0: 2.5GT/s, x1 310Mhz \n1: 16.0GT/s, x16 619Mhz *");
  EXPECT_EQ(link_of(chain), "4x1");
}

TEST_F(PcieLink, IsNotGuessed) {
  EXPECT_EQ(link_of({}), "0x0");
  EXPECT_EQ(link_of({{"gpu", "0x10de", gen5, "16"}}), "0x0") << "no port is to be seen";
  EXPECT_EQ(link_of({{"slot", "0x1b36", gen4, "32"}, {"gpu", "0x10de", gen5, "16"}}), "0x0");
  EXPECT_EQ(link_of({{"slot", "0x8086", gen4, "0"}, {"gpu", "0x10de", "Unknown", "63"}}), "0x0");
}

}  // namespace
}  // namespace assay::test
