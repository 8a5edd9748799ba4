#include "formats/parsers.h"

#include <gtest/gtest.h>

#include <filesystem>

#include "io/process.h"

namespace gyrus::test {
namespace {

class Parsers : public testing::Test {
 protected:
  Bytes example_of(const Parser& parser, unsigned seed) const {
    Random random(seed);
    parser.write_example(files, path_of(parser), random);
    return *files.read(path_of(parser));
  }

  std::string path_of(const Parser& parser) const { return folder.path() + "/" + parser.name; }

  /// Anything but an Error fails the test.
  bool is_refused(const Parser& parser, const std::string& path) const {
    try {
      parser.read(files, path);
    } catch (const Error& error) {
      EXPECT_TRUE(std::string_view(error.what()).starts_with(path)) << error.what();
      return true;
    }
    return false;
  }

  void TearDown() override { files.flush(); }

  TemporaryFolder folder, copies;
  Files files;
};

TEST_F(Parsers, WhatWasWrittenIsReadWhole) {
  for (const Parser& parser : written_formats()) {
    for (unsigned seed = 0; seed < 30; ++seed) {
      const Bytes first = example_of(parser, seed);
      // From the disk, so that packing is part of it.
      files.flush();
      const Files fresh;
      const std::string copy = copies.path() + "/" + parser.name;
      parser.copy(fresh, path_of(parser), copy);
      fresh.flush();
      // A sign on zero is no part of a value.
      const auto plain = [](const Bytes& bytes) {
        return replace_all(replace_all(bytes, "-0.0", "0.0"), {"\0\0\0\x80", 4}, {"\0\0\0\0", 4});
      };
      ASSERT_EQ(plain(*fresh.read(copy)), plain(first)) << parser.name << ", seed " << seed;
    }
  }
}

TEST_F(Parsers, DamagedFilesAreReadOrRefusedByName) {
  for (const Parser& parser : all_parsers()) {
    SCOPED_TRACE(parser.name);
    int refusals = 0;
    for (unsigned seed = 0; seed < 60; ++seed) {
      Bytes bytes = example_of(parser, seed);
      ASSERT_FALSE(is_refused(parser, path_of(parser)));
      Random random(seed);
      for (unsigned k = 0; k < seed % 4; ++k) bytes[random() % bytes.size()] = static_cast<char>(random());
      if (seed % 4 == 0) bytes.resize(random() % bytes.size());
      files.write(path_of(parser), bytes);
      refusals += is_refused(parser, path_of(parser)) ? 1 : 0;
    }
    // The journal is meant to pass over damaged lines.
    EXPECT_TRUE(refusals > 0 || parser.name == "journal.tsv");
  }
}

TEST_F(Parsers, WhatTheFuzzerFoundIsReadOrRefusedByName) {
  int count = 0;
  for (const Parser& parser : all_parsers()) {
    for (const auto& finding : std::filesystem::directory_iterator(GYRUS_TESTS_FOLDER "/formats/findings")) {
      if (!finding.path().string().ends_with("-" + parser.name)) continue;
      const bool refused = is_refused(parser, finding.path());
      EXPECT_EQ(refused, finding.path().filename().string().starts_with("refused-")) << finding.path();
      ++count;
    }
  }
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace gyrus::test
