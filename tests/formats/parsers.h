// Every parser of ours, for the property tests and the fuzzer.
#pragma once

#include <random>

#include "io/files.h"

namespace gyrus::test {

using Random = std::mt19937;

struct Parser {
  /// A file name with the format's ending.
  std::string name;
  std::function<void(const Files&, const std::string& path, Random&)> write_example;
  /// Bad input may only throw Error.
  std::function<void(const Files&, const std::string& path)> read;
  /// Reads a file and writes it again; empty if there is no writer.
  std::function<void(const Files&, const std::string& from, const std::string& to)> copy;
};

/// For a format that we only read, from its bytes.
inline Parser parser_of(std::string name, const Bytes& example, const std::function<void(std::string_view)>& decode) {
  return {std::move(name), [=](const Files& files, const std::string& path, Random&) { files.write(path, example); },
          [=](const Files& files, const std::string& path) { files.decode(path, decode); }};
}

/// The formats that we both write and read, with random examples.
std::vector<Parser> written_formats();
std::vector<Parser> read_formats();

inline std::vector<Parser> all_parsers() {
  std::vector<Parser> parsers = written_formats();
  for (Parser& parser : read_formats()) parsers.push_back(std::move(parser));
  return parsers;
}

}  // namespace gyrus::test
