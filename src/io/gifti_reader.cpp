#include <expat.h>

#include <map>
#include <memory>
#include <set>

#include "io/base64.h"
#include "io/gifti_fields.h"
#include "io/gifti_file.h"
#include "io/gzip.h"
#include "io/path.h"
#include "io/volume_file.h"

namespace gyrus {
namespace {

constexpr size_t most_labels = 1 << 20;
constexpr i64 most_columns = 1 << 16;

/// An element's attributes, its metadata and the text of its parts, by name.
class Fields : public std::map<std::string, std::string> {
 public:
  std::string text(const std::string& name) const { return contains(name) ? at(name) : ""; }
  std::string word(const std::string& name) const { return join(split(text(name)), " "); }

  double number(const std::string& name, double low, double high) const {
    const auto value = parse_number(word(name));
    if (!value || *value < low || *value > high) throw Error("its {} is missing or out of range", name);
    return *value;
  }
};

struct Document {
  bool is_gifti = false;
  Fields root;
  std::vector<Fields> arrays, labels;
  /// While parsing.
  Fields* open = &root;
  std::string text, key;

  void start(const std::string& element, const char** attributes) {
    text.clear();
    is_gifti = is_gifti || element == "GIFTI";
    if (element != "DataArray" && element != "Label") return;
    open = &(element == "Label" ? labels : arrays).emplace_back();
    for (; *attributes != nullptr; attributes += 2) (*open)[attributes[0]] = attributes[1];
  }

  void end(const std::string& element) {
    if (element == "Name") key = text;
    if (element == "Value") open->emplace(key, text);
    if (element == "Data" || element == "DataSpace" || element == "Label") open->emplace(element, std::move(text));
    if (element == "DataArray" || element == "Label") open = &root;
    text.clear();
  }
};

void parse(std::string_view text, Document& document) {
  const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(XML_ParserCreate(nullptr), XML_ParserFree);
  if (!parser) throw std::bad_alloc();
  XML_SetUserData(parser.get(), &document);
  XML_SetElementHandler(
      parser.get(),
      [](void* to, const char* name, const char** attributes) { static_cast<Document*>(to)->start(name, attributes); },
      [](void* to, const char* name) { static_cast<Document*>(to)->end(name); });
  XML_SetCharacterDataHandler(parser.get(), [](void* to, const char* letters, int count) {
    static_cast<Document*>(to)->text.append(letters, count);
  });
  constexpr size_t piece = size_t{1} << 24U;
  for (bool last = false; !last; text.remove_prefix(std::min(piece, text.size()))) {
    last = text.size() <= piece;
    if (XML_Parse(parser.get(), text.data(), static_cast<int>(std::min(piece, text.size())), last) != XML_STATUS_OK) {
      throw Error("not a whole GIFTI file: {} on line {}", XML_ErrorString(XML_GetErrorCode(parser.get())),
                  XML_GetCurrentLineNumber(parser.get()));
    }
  }
  if (!document.is_gifti) throw Error("it is XML, but not GIFTI");
}

struct Shape {
  i64 rows, columns;

  explicit Shape(const Fields& array)
      : rows(static_cast<i64>(array.number("Dim0", 1, most_gifti_values))),
        columns(array.number("Dimensionality", 1, 2) == 1 ? 1
                                                          : static_cast<i64>(array.number("Dim1", 1, most_columns))) {}
};

template <class Stored>
std::vector<double> binary_values(const Fields& array, i64 count) {
  Bytes bytes = from_base64(array.text("Data"));
  if (array.word("Encoding") == "GZipBase64Binary") bytes = zlib_unpack(bytes, count * sizeof(Stored));
  const auto order = array.word("Endian") == "BigEndian" ? std::endian::big : std::endian::little;
  const std::vector<Stored> values = ByteReader(bytes, order).read_array<Stored>(count);
  return {values.begin(), values.end()};
}

std::vector<double> stored_values(const Fields& array, i64 count) {
  const std::string encoding = array.word("Encoding");
  const std::string type = array.word("DataType");
  if (encoding == "ASCII") {
    std::vector<double> values;
    for (const std::string& word : split(array.text("Data"))) values.push_back(parse_number(word).value_or(NAN));
    if (std::ssize(values) != count) throw Error("an array promises {} values but holds {}", count, values.size());
    return values;
  }
  if (encoding != "Base64Binary" && encoding != "GZipBase64Binary")
    throw Error("its encoding '{:.40}' is not read; save it with the data inside the file", encoding);
  if (type == "NIFTI_TYPE_FLOAT32") return binary_values<float>(array, count);
  if (type == "NIFTI_TYPE_FLOAT64") return binary_values<double>(array, count);
  if (type == "NIFTI_TYPE_INT32") return binary_values<i32>(array, count);
  if (type == "NIFTI_TYPE_UINT8") return binary_values<u8>(array, count);
  throw Error("its data type '{:.40}' is not read; save it as float32 or int32", type);
}

/// The array's columns.
template <class T>
std::vector<std::vector<T>> columns_of(const Fields& array) {
  const Shape shape(array);
  const std::vector<double> values = stored_values(array, shape.rows * shape.columns);
  const bool by_column = array.word("ArrayIndexingOrder") == "ColumnMajorOrder";
  if (by_column && shape.columns > 1 && array.word("Encoding") == "ASCII")
    throw Error("programs disagree on the meaning of ASCII in column order; save it as binary");
  std::vector<std::vector<T>> columns(shape.columns, std::vector<T>(shape.rows));
  for (i64 row = 0; row < shape.rows; ++row) {
    for (i64 column = 0; column < shape.columns; ++column) {
      const double value = values[by_column ? column * shape.rows + row : row * shape.columns + column];
      if (std::is_integral_v<T> && !(std::abs(value) < 0x1p31)) throw Error("it has the index {}", value);
      columns[column][row] = static_cast<T>(value);
    }
  }
  return columns;
}

template <class T>
std::vector<Vector3<T>> triples_of(const Fields& array) {
  const auto columns = columns_of<T>(array);
  if (columns.size() != 3) throw Error("its points or triangles have {} columns instead of 3", columns.size());
  std::vector<Vector3<T>> triples(columns[0].size());
  for (size_t row = 0; row < triples.size(); ++row) triples[row] = {columns[0][row], columns[1][row], columns[2][row]};
  return triples;
}

std::optional<Geometry> geometry_of(const Fields& points) {
  if (!std::ranges::all_of(gifti_geometry_keys, [&](const char* key) { return points.contains(key); })) return {};
  std::array<Vec3d, 6> rows;
  for (int k = 0; k < 18; ++k) rows.at(k / 3)[k % 3] = points.number(gifti_geometry_keys.at(k), -1e6, 1e6);
  const Geometry geometry{rows[0].as<int>(), rows[1], {rows[2], rows[3], rows[4]}, rows[5]};
  check_grid(geometry, 1);
  return geometry;
}

Annotation annotation_of(const Fields& array, const std::vector<Fields>& labels) {
  Annotation annotation{columns_of<i32>(array).front(), {}};
  if (labels.size() > most_labels) throw Error("it has more than {} labels", most_labels);
  std::set<int> known, colours;
  for (const Fields& label : labels) {
    const auto byte = [&](const char* name) {
      return label.contains(name) ? static_cast<int>(std::lround(255 * label.number(name, 0, 1))) : 255;
    };
    const auto id = static_cast<int>(label.number(label.contains("Key") ? "Key" : "Index", -1e9, 1e9));
    if (id < 0 || !known.insert(id).second) continue;
    // An annotation file tells regions apart by their colours alone.
    int colour = byte("Red") + 256 * byte("Green") + 65536 * byte("Blue");
    while (!colours.insert(colour).second) colour = (colour + 2 * static_cast<int>(colours.size()) + 1) % (1 << 24);
    annotation.table.entries.push_back(
        {id, label.word("Label"), colour % 256, colour / 256 % 256, colour / 65536, 255 - byte("Alpha")});
  }
  std::ranges::replace_if(annotation.regions, [&](i32 id) { return !known.contains(id); }, -1);
  return annotation;
}

}  // namespace

bool names_gifti(const std::string& path) { return has_ending(path, ".gii") || has_ending(path, ".gii.gz"); }

Gifti decode_gifti(std::string_view text) {
  Document document;
  parse(text, document);
  i64 values = 0;
  for (const Fields& array : document.arrays) {
    const Shape shape(array);
    values += shape.rows * shape.columns;
    if (values > most_gifti_values)
      throw Error("it has more than the {} values that a GIFTI file may have", most_gifti_values);
  }

  Gifti gifti;
  Surface surface;
  std::string structure = document.root.word("AnatomicalStructurePrimary");
  for (const Fields& array : document.arrays) {
    const std::string intent = array.word("Intent");
    if (structure.empty()) structure = array.word("AnatomicalStructurePrimary");
    if (intent == "NIFTI_INTENT_POINTSET") {
      surface.vertices = triples_of<float>(array);
      surface.geometry = geometry_of(array);
      surface.in_scanner_space = array.word("DataSpace") == "NIFTI_XFORM_SCANNER_ANAT";
    } else if (intent == "NIFTI_INTENT_TRIANGLE") {
      surface.faces = triples_of<i32>(array);
    } else if (intent == "NIFTI_INTENT_LABEL") {
      if (!gifti.annotation) gifti.annotation = annotation_of(array, document.labels);
    } else if (intent == "NIFTI_INTENT_NODE_INDEX") {
      throw Error("it holds values for only some vertices; save it with a value for each");
    } else {
      for (std::vector<float>& map : columns_of<float>(array)) gifti.maps.push_back(std::move(map));
    }
  }
  if (!surface.vertices.empty()) gifti.surface = std::move(surface);
  if (structure == "CortexLeft") gifti.hemisphere = "lh";
  if (structure == "CortexRight") gifti.hemisphere = "rh";
  return gifti;
}

}  // namespace gyrus
