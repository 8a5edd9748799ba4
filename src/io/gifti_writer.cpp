#include "io/base64.h"
#include "io/gifti_fields.h"
#include "io/gifti_file.h"
#include "io/gzip.h"
#include "io/markup.h"

namespace gyrus {
namespace {

std::string entry(const std::string& name, const std::string& value) {
  return value.empty() ? "" : format("<MD><Name>{}</Name><Value>{}</Value></MD>\n", name, escaped(value));
}

template <class T>
std::string data_array(const std::string& intent, const std::vector<T>& rows, const std::string& metadata,
                       const std::string& transform = "") {
  ByteWriter writer(std::endian::little);
  writer.write_array(rows);
  return format(
      "<DataArray Intent=\"NIFTI_INTENT_{}\" DataType=\"NIFTI_TYPE_{}\" ArrayIndexingOrder=\"RowMajorOrder\" "
      "Dimensionality=\"{}\" Dim0=\"{}\"{} Encoding=\"GZipBase64Binary\" Endian=\"LittleEndian\" "
      "ExternalFileName=\"\" ExternalFileOffset=\"\">\n<MetaData>\n{}</MetaData>\n{}<Data>{}</Data>\n</DataArray>\n",
      intent, std::is_same_v<T, float> || std::is_same_v<T, Vec3> ? "FLOAT32" : "INT32",
      std::is_arithmetic_v<T> ? 1 : 2, rows.size(), std::is_arithmetic_v<T> ? "" : " Dim1=\"3\"", metadata, transform,
      to_base64(zlib_pack(writer.finish())));
}

std::string kind_of_surface(const std::string& name) {
  const auto has = [&](const char* word) { return lower_case(name).find(word) != std::string::npos; };
  if (has("sphere")) return entry("GeometricType", "Spherical");
  if (has("inflated")) return entry("GeometricType", "Inflated");
  std::string layer;
  if (has("white") || has("smoothwm")) layer = "GrayWhite";
  if (has("pial")) layer = "Pial";
  if (has("midthickness") || has("graymid")) layer = "MidThickness";
  return entry("AnatomicalStructureSecondary", layer) + entry("GeometricType", "Anatomical");
}

std::string geometry_entries(const Geometry& grid) {
  const std::array rows{grid.size.as<double>(), grid.voxel_size, grid.axes[0], grid.axes[1], grid.axes[2], grid.centre};
  std::string text;
  for (int k = 0; k < 18; ++k) text += entry(gifti_geometry_keys.at(k), format("{:.9g}", rows.at(k / 3)[k % 3]));
  return text;
}

std::string transform_of(const Surface& surface) {
  const Affined matrix =
      surface.geometry && !surface.in_scanner_space ? surface.geometry->surface_to_scanner() : Affined{};
  std::string rows;
  for (int row = 0; row < 3; ++row)
    rows += format("{:.6f} {:.6f} {:.6f} {:.6f}\n", matrix.x[row], matrix.y[row], matrix.z[row], matrix.offset[row]);
  const auto space = [](bool scanner) { return scanner ? "NIFTI_XFORM_SCANNER_ANAT" : "NIFTI_XFORM_UNKNOWN"; };
  return format(
      "<CoordinateSystemTransformMatrix>\n<DataSpace>{}</DataSpace>\n<TransformedSpace>{}</TransformedSpace>\n"
      "<MatrixData>{}0 0 0 1</MatrixData>\n</CoordinateSystemTransformMatrix>\n",
      space(surface.in_scanner_space), space(surface.in_scanner_space || surface.geometry), rows);
}

std::string label_table(const Annotation& annotation) {
  std::string text;
  if (std::ranges::count(annotation.regions, -1) > 0)
    text = "<Label Key=\"-1\" Red=\"0\" Green=\"0\" Blue=\"0\" Alpha=\"0\">unlabelled</Label>\n";
  for (const ColourEntry& label : annotation.table.entries) {
    text += format("<Label Key=\"{}\" Red=\"{:.6f}\" Green=\"{:.6f}\" Blue=\"{:.6f}\" Alpha=\"{:.6f}\">{}</Label>\n",
                   label.id, label.red / 255.0, label.green / 255.0, label.blue / 255.0, 1 - label.transparency / 255.0,
                   escaped(label.name));
  }
  return text;
}

}  // namespace

Bytes encode_gifti(const Gifti& gifti, const std::string& name) {
  std::string structure;
  if (!gifti.hemisphere.empty())
    structure = entry("AnatomicalStructurePrimary", gifti.hemisphere == "lh" ? "CortexLeft" : "CortexRight");
  const std::string named = entry("Name", name);
  std::vector<std::string> arrays;
  if (const auto& surface = gifti.surface) {
    const std::string grid = surface->geometry ? geometry_entries(*surface->geometry) : "";
    arrays.push_back(data_array("POINTSET", surface->vertices, structure + kind_of_surface(name) + named + grid,
                                transform_of(*surface)));
    arrays.push_back(data_array("TRIANGLE", surface->faces, named));
  }
  for (const std::vector<float>& map : gifti.maps)
    arrays.push_back(data_array(gifti.maps.size() == 1 ? "SHAPE" : "TIME_SERIES", map, named));
  if (gifti.annotation) arrays.push_back(data_array("LABEL", gifti.annotation->regions, named));
  return format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<GIFTI Version=\"1.0\" NumberOfDataArrays=\"{}\">\n"
      "<MetaData>\n{}</MetaData>\n<LabelTable>\n{}</LabelTable>\n{}</GIFTI>\n",
      arrays.size(), structure, gifti.annotation ? label_table(*gifti.annotation) : "", join(arrays, ""));
}

}  // namespace gyrus
