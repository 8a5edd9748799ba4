// libFuzzer's entry points. FUZZ_PARSER names the parser; without it the names are listed. scripts/fuzz runs this.
#include <algorithm>
#include <fstream>
#include <iostream>

#include "formats/parsers.h"

namespace {

gyrus::test::Parser chosen;

}  // namespace

/// Puts examples into the folder `corpus`.
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*words*/) {
  const char* name = std::getenv("FUZZ_PARSER");
  for (const gyrus::test::Parser& parser : gyrus::test::all_parsers()) {
    if (name == nullptr) std::cout << parser.name << '\n';
    if (name != nullptr && parser.name == name) chosen = parser;
  }
  if (chosen.name.empty()) std::exit(name == nullptr ? 0 : 1);
  const gyrus::Files files;
  gyrus::test::Random random(1);
  for (int k = 0; k < 8; ++k) chosen.write_example(files, gyrus::format("corpus/{}-{}", k, name), random);
  files.flush();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  std::ofstream(chosen.name, std::ios::binary).write(bytes, static_cast<std::streamsize>(size));
  try {
    chosen.read(gyrus::Files(), chosen.name);
  } catch (const gyrus::Error&) {
    return 0;
  }
  return 0;
}
