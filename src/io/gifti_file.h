#pragma once

#include "io/bytes.h"
#include "mesh/surface.h"

namespace gyrus {

/// In all of a file's arrays together.
inline constexpr i64 most_gifti_values = i64{1} << 28;

struct Gifti {
  std::optional<Surface> surface;
  /// One value per vertex each.
  std::vector<std::vector<float>> maps;
  std::optional<Annotation> annotation;
  /// "lh", "rh" or empty.
  std::string hemisphere;
};

bool names_gifti(const std::string& path);

/// The surface's faces are not checked against its vertices.
Gifti decode_gifti(std::string_view text);
/// `name` is FreeSurfer's for the content, such as lh.pial. It tells viewers what kind of surface that is.
Bytes encode_gifti(const Gifti& gifti, const std::string& name);

}  // namespace gyrus
