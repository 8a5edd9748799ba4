#pragma once
#include <cstdlib>
namespace gyrus {
inline float tune(const char* n, double d) {
  const char* v = std::getenv(n);
  return v ? std::atof(v) : d;
}
}  // namespace gyrus
