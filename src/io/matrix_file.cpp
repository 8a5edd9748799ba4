#include "io/matrix_file.h"

#include <cmath>

#include "io/text_table.h"

namespace gyrus {
namespace {

/// The type's decimal digits give the byte order (thousands) and the precision (tens).
Matrix decode_matlab(std::string_view bytes) {
  if (bytes.starts_with("MATLAB")) throw Error("it is a MATLAB 5 or 7 file; save it with -v4 or -ascii");
  const bool little = ByteReader(bytes, std::endian::little).read<u32>() < 1000;
  ByteReader reader(bytes, little ? std::endian::little : std::endian::big);
  const auto header = reader.read_array<i32>(5);
  const int precision = header[0] % 1000;
  if ((precision != 0 && precision != 10) || header[1] <= 0 || header[2] <= 0 || header[3] != 0)
    throw Error("it is neither UTF-8 text nor a MATLAB 4 matrix of real numbers; save it as text");
  reader.take(header[4]);
  const i64 count = i64{header[1]} * header[2];
  ByteReader values(reader.take(count, precision == 0 ? 8 : 4), little ? std::endian::little : std::endian::big);
  Matrix matrix(header[1], header[2]);
  for (int column = 0; column < matrix.columns; ++column) {
    for (int row = 0; row < matrix.rows; ++row) {
      matrix(row, column) = precision == 0 ? values.read<double>() : values.read<float>();
      if (!std::isfinite(matrix(row, column)))
        throw Error("row {}, column {}: the value is missing", row + 1, column + 1);
    }
  }
  return matrix;
}

}  // namespace

MatrixFile decode_matrix(std::string_view bytes) {
  if (bytes.size() >= 20 && bytes.find('\0') != std::string_view::npos) return {decode_matlab(bytes), {}, 0};
  const TextTable table(bytes, TextTable::Header::optional);
  Matrix matrix(static_cast<int>(table.rows.size()), static_cast<int>(table.width()));
  for (int row = 0; row < matrix.rows; ++row) {
    for (int column = 0; column < matrix.columns; ++column) matrix(row, column) = table.number(table.rows[row], column);
  }
  return {std::move(matrix), table.names, table.rows.front().number};
}

std::string encode_text_matrix(const Matrix& matrix) {
  std::string text;
  for (int row = 0; row < matrix.rows; ++row) {
    for (const double value : matrix.row(row)) {
      const std::string brief = format("{:+.5f}", value);
      text += (parse_number(brief) == value ? brief : format("{:+}", value)) + " ";
    }
    text += "\n";
  }
  return text;
}

Bytes encode_matlab_matrix(const Matrix& matrix) {
  ByteWriter writer(std::endian::little);
  writer.write_array<i32>({0, matrix.rows, matrix.columns, 0, 2});
  writer.write_text("X", 2);
  for (int column = 0; column < matrix.columns; ++column) {
    for (int row = 0; row < matrix.rows; ++row) writer.write(matrix(row, column));
  }
  return writer.finish();
}

}  // namespace gyrus
