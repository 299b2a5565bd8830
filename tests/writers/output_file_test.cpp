#include "core/io/write/output_file.hpp"

#include "tests/support/scratch.hpp"

namespace holosum {
namespace {

namespace fs = std::filesystem;
using test::refusal;
using test::Scratch;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(OutputFile, ReplacesNothingUntilItIsCommitted) {
  const Scratch folder;
  {
    OutputFile abandoned(folder.write("a", "old"));
    abandoned.write("new");
    abandoned.close();
  }
  EXPECT_THAT(folder.names(), ElementsAre("a"));
  EXPECT_EQ(folder.read("a"), "old");

  OutputFile file(folder / "a");
  file.write("new");
  file.commit();
  EXPECT_THAT(folder.names(), ElementsAre("a"));
  EXPECT_EQ(folder.read("a"), "new");
}

TEST(OutputFile, KeepsALinkAndThePermissionsOfWhatItReplaces) {
  const Scratch folder;
  constexpr fs::perms kPrivate = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(folder.write("a", "old"), kPrivate);
  fs::create_symlink("a", folder / "link");
  OutputFile file(folder / "link");
  file.write("new");
  file.commit();
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(folder.read("a"), "new");
  EXPECT_EQ(fs::status(folder / "a").permissions(), kPrivate);
}

TEST(OutputFile, SaysWhyItCannotBeWritten) {
  const Scratch folder;
  const auto refusal_of = [](const fs::path& path) { return refusal([&] { const OutputFile file(path); }); };
  fs::permissions(folder.write("protected", "old"), fs::perms::owner_read);
  EXPECT_THAT(refusal_of(folder / "protected"), HasSubstr("read-only"));
  EXPECT_THAT(refusal_of(folder / "nowhere/a"), HasSubstr("folder does not exist"));
  EXPECT_THAT(refusal_of(folder.path()), HasSubstr("is a folder"));
  EXPECT_THAT(refusal_of(folder / std::string(300, 'a')), HasSubstr("cannot write"));
}

}  // namespace
}  // namespace holosum
