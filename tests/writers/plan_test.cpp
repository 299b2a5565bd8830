#include "core/export/plan.hpp"

#include "tests/support/scratch.hpp"

namespace holosum {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> names(const Settings& settings, const Paths& outputs, Product product = Product::kHologram) {
  std::vector<std::string> found;
  for (const PlannedFile& file : plan_files(settings, product, outputs)) found.push_back(file.path.string());
  return found;
}

TEST(Plan, NumbersFramesAndPlanesOfFocus) {
  const Settings settings{.hologram = {.frames = 2}, .reconstruction = {.focus = {0.1, 0.2, 0.3}}};
  EXPECT_THAT(names(settings, {"a.b.png", "a.npy"}),
              ElementsAre("a.b-000.png", "a-000.npy", "a.b-001.png", "a-001.npy"));
  EXPECT_THAT(names(settings, {"r.png"}, Product::kReconstruction), ElementsAre("r-000.png", "r-001.png", "r-002.png"));
}

TEST(Plan, PutsTheLongestOfThreeWavelengthsInRed) {
  const Settings settings{.hologram = {.wavelengths = {450e-9, 638e-9, 520e-9}}};
  EXPECT_THAT(plan_files(settings, Product::kHologram, {"a.png"}).at(0).channels, ElementsAre(1, 2, 0));
  EXPECT_THAT(names(settings, {"a.csv"}), ElementsAre("a-450nm.csv", "a-638nm.csv", "a-520nm.csv"));
}

TEST(Plan, GivesOtherWavelengthsAFileEach) {
  const Settings settings{.hologram = {.wavelengths = {632.8e-9, 1064e-9}, .frames = 3}};
  EXPECT_EQ(names(settings, {"a.png"}).at(2), "a-001-632.8nm.png");
  EXPECT_EQ(output_behind(settings, "out/a-1-002-1064nm.png"), "out/a-1.png");
  EXPECT_EQ(output_behind(settings, "renamed.png"), "renamed.png");
}

TEST(Plan, ProtectsInputsUnderAnyName) {
  const test::Scratch folder;
  const Settings settings{.file = {.scene = folder.write("in.png", "scene")}};
  std::filesystem::create_symlink("in.png", folder / "link.png");
  const auto refusal_of = [&](const Paths& outputs) {
    return test::refusal([&] { check_export(settings, Product::kHologram, outputs); });
  };
  EXPECT_THAT(refusal_of({folder / "./in.png"}), HasSubstr("is an input"));
  EXPECT_THAT(refusal_of({folder / "link.png"}), HasSubstr("is an input"));
  EXPECT_THAT(refusal_of({folder / "a.png", folder / "./a.png"}), HasSubstr("twice"));
  EXPECT_EQ(refusal_of({folder / "a.png"}), "accepted");
  EXPECT_THAT(folder.names(), ElementsAre("in.png", "link.png"));
}

}  // namespace
}  // namespace holosum
