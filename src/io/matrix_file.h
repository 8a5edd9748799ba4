#pragma once

#include "io/bytes.h"
#include "stats/model.h"

namespace gyrus {

struct MatrixFile {
  Matrix matrix;
  /// From a row of names above the numbers, if there is one.
  std::vector<std::string> column_names;
  /// Where the numbers begin; 0 in a binary file.
  int line = 0;
};

/// A table of numbers, or a MATLAB version 4 file.
MatrixFile decode_matrix(std::string_view bytes);

/// FreeSurfer's five decimals, and more where those would change a value.
std::string encode_text_matrix(const Matrix& matrix);
/// As the variable X.
Bytes encode_matlab_matrix(const Matrix& matrix);

}  // namespace gyrus
