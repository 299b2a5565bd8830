#include <laszip/laszip_api.h>

#include "tests/readers/files.hpp"

namespace holosum::test {
namespace {

struct Form {
  int minor_version, format, record_size;
  bool compressed;
  int white;
};

/// Point i lies i millimetres east of a map's origin.
std::string las(const Form& form, int points, int withheld = -1) {
  const Scratch folder;
  laszip_POINTER writer = nullptr;
  laszip_header* header = nullptr;
  laszip_point* point = nullptr;
  laszip_create(&writer);
  laszip_get_header_pointer(writer, &header);
  laszip_get_point_pointer(writer, &point);
  header->version_minor = form.minor_version;
  header->header_size = header->offset_to_point_data = form.minor_version == 4 ? 375 : 227;
  header->point_data_format = form.format;
  header->point_data_record_length = form.record_size;
  header->number_of_point_records = form.minor_version == 4 ? 0 : points;
  header->extended_number_of_point_records = points;
  header->x_scale_factor = header->y_scale_factor = header->z_scale_factor = 0.001;
  header->x_offset = 600'000;
  header->y_offset = 5'000'000;
  laszip_request_native_extension(writer, 1);
  EXPECT_EQ(laszip_open_writer(writer, (folder / "a").string().c_str(), form.compressed), 0);
  point->extended_point_type = form.format > 5;
  for (int i = 0; i < points; ++i) {
    point->X = i;
    point->Y = 1;
    point->withheld_flag = i == withheld;
    point->extended_classification_flags = i == withheld ? 4 : 0;
    point->Z = -i;
    point->rgb[0] = form.white;
    point->rgb[1] = i % 2 * form.white / 5;
    laszip_write_point(writer);
  }
  laszip_close_writer(writer);
  laszip_destroy(writer);
  return folder.read("a");
}

TEST(Las, KeepsMillimetresOnAMapAndFindsTheColourScale) {
  constexpr int kPoints = 60'000;  // More than one chunk.
  for (const Form& form : {Form{2, 2, 26, false, 65535}, Form{2, 3, 34, true, 255}, Form{4, 7, 40, false, 255},
                           Form{4, 7, 36, true, 65535}}) {
    const Cloud cloud = decode_cloud(las(form, kPoints), "a.las");
    ASSERT_EQ(cloud.size(), kPoints);
    for (const int i : {0, 1, 49'999, 50'000, kPoints - 1}) {
      EXPECT_NEAR(cloud.positions[i][0], 600'000 + i * 0.001, 1e-9);
      EXPECT_NEAR(cloud.positions[i][1], 5'000'000.001, 1e-9);
      EXPECT_NEAR(cloud.positions[i][2], -i * 0.001, 1e-9);
      EXPECT_THAT(cloud.colours.at(i), Rgb(255, i % 2 * 51, 0));
    }
  }
}

TEST(Las, HasNoColourWithoutTheFieldsOrWithZeros) {
  EXPECT_THAT(decode_cloud(las({2, 1, 28, true, 255}, 3), "a.laz").colours, IsEmpty());
  EXPECT_THAT(decode_cloud(las({2, 2, 26, false, 0}, 3), "a.las").colours, IsEmpty());
}

TEST(Las, LeavesOutWithheldPoints) {
  for (const bool compressed : {false, true}) {
    for (const Form& form : {Form{2, 2, 26, compressed, 255}, Form{4, 7, 36, compressed, 255}}) {
      const Cloud cloud = decode_cloud(las(form, 3, 1), "a.las");
      EXPECT_THAT(cloud.colours, ElementsAre(Rgb(255, 0, 0), Rgb(255, 0, 0)));
      EXPECT_THAT(cloud.notes, ElementsAre("Left out 1 of 3 rows for being flagged as withheld."));
    }
  }
}

TEST(Las, RefusesATruncatedFileAndALyingCount) {
  for (const bool compressed : {false, true}) {
    std::string file = las({2, 2, 26, compressed, 255}, 5000);
    EXPECT_THAT(refusal_of(file.substr(0, file.size() - 40), "a.las"), HasSubstr("truncated"));
    file.replace(107, 4, little(400'000'000U));
    EXPECT_THAT(refusal_of(file, "a.las"), HasSubstr("400000000 points"));
    file.replace(107, 4, little(9000U));
    EXPECT_THAT(refusal_of(file, "a.las"), HasSubstr("truncated"));
  }
}

}  // namespace
}  // namespace holosum::test
