// NIfTI-1 and NIfTI-2, after nifti1.h and nifti2.h.
#include "io/volume_file.h"

namespace gyrus {
namespace {

/// Where a version keeps its fields. NIfTI-2 widens the integers to 64 bits, the reals to doubles, the codes to 32
/// bits.
struct Layout {
  int header_bytes, magic, dim, datatype, pixdim, vox_offset, scl_slope, xyzt_units, qform_code, quatern_b, srow_x;
  bool wide;
};
constexpr Layout nifti1{348, 344, 40, 70, 76, 108, 112, 123, 252, 256, 280, false};
constexpr Layout nifti2{540, 4, 16, 12, 104, 168, 176, 500, 344, 352, 400, true};

constexpr double most_extension_bytes = 1U << 28U;

struct Header {
  int bytes = 0;
  std::array<i64, 8> dim{};
  std::endian order = std::endian::little;
  int datatype = 0;
  std::vector<double> pixdim, scaling, quaternion, rows;
  i64 voxel_offset = 0;
  int units = 0, qform_code = 0, sform_code = 0;
};

Header read_header(ByteReader reader, const Layout& at) {
  const auto reals = [&](int offset, int count) {
    if (at.wide) return reader.seek(offset).read_array<double>(count);
    const auto narrow = reader.seek(offset).read_array<float>(count);
    return std::vector<double>(narrow.begin(), narrow.end());
  };
  const auto code = [&]() -> int { return at.wide ? reader.read<i32>() : reader.read<i16>(); };
  Header header;
  reader.seek(at.dim);
  for (i64& size : header.dim) size = at.wide ? reader.read<i64>() : reader.read<i16>();
  if (header.dim[0] < 1 || header.dim[0] > 7)
    throw Error("its header gives {} dimensions; the file is damaged", header.dim[0]);
  std::fill(header.dim.begin() + header.dim[0] + 1, header.dim.end(), 1);
  header.datatype = reader.seek(at.datatype).read<i16>();
  header.pixdim = reals(at.pixdim, 8);
  header.scaling = reals(at.scl_slope, 2);
  header.quaternion = reals(at.quatern_b, 6);
  header.rows = reals(at.srow_x, 12);
  const double offset =
      at.wide ? static_cast<double>(reader.seek(at.vox_offset).read<i64>()) : reals(at.vox_offset, 1)[0];
  if (!(offset >= 0 && offset <= most_extension_bytes))
    throw Error("its header puts the voxels at byte {:g}; the file is damaged", offset);
  header.voxel_offset = static_cast<i64>(offset);
  header.units = at.wide ? reader.seek(at.xyzt_units).read<i32>() : reader.seek(at.xyzt_units).read<u8>();
  reader.seek(at.qform_code);
  header.qform_code = code();
  header.sform_code = code();
  return header;
}

Affined qform_of(const Header& header) {
  const auto& q = header.quaternion;
  const Vec3d imaginary{q[0], q[1], q[2]};
  const double half_angle = std::atan2(length(imaginary), std::sqrt(std::max(0.0, 1 - dot(imaginary, imaginary))));
  const Vec3d steps{std::abs(header.pixdim[1]), std::abs(header.pixdim[2]),
                    std::abs(header.pixdim[3]) * (header.pixdim[0] < 0 ? -1 : 1)};
  return Affined::translation({q[3], q[4], q[5]}) * Affined::rotation(normalized(imaginary) * (2 * half_angle)) *
         Affined::scaling(steps);
}

Affined sform_of(const Header& header) {
  Affined matrix;
  for (int k = 0; k < 12; ++k) matrix.column(k % 4)[k / 4] = header.rows[k];
  return matrix;
}

bool has_voxel_size_of(const Affined& matrix, const Header& header) {
  bool same = true;
  for (int axis = 0; axis < 3; ++axis)
    same = same && std::abs(length(matrix.column(axis)) / std::abs(header.pixdim[axis + 1]) - 1) < 0.01;
  return same;
}

/// The sform, unless it is missing or contradicts the voxel size that the qform has.
Affined voxel_to_scanner_of(const Header& header) {
  if (header.qform_code <= 0 && header.sform_code <= 0) {
    throw Error(
        "it has neither a qform nor an sform, so left and right are unknown; convert it again from the DICOM files");
  }
  const Affined qform = qform_of(header);
  const Affined sform = sform_of(header);
  if (header.qform_code > 0 && header.sform_code > 0 && qform.determinant() * sform.determinant() < 0) {
    throw Error(
        "its qform and sform have opposite handedness, so left and right are in doubt; set the code of the wrong one "
        "to 0");
  }
  const bool use_sform = header.qform_code <= 0 || (header.sform_code > 0 && has_voxel_size_of(sform, header));
  const double mm = header.units % 8 == 1 ? 1000 : (header.units % 8 == 3 ? 0.001 : 1);
  return Affined::scaling({mm, mm, mm}) * (use_sform ? sform : qform);
}

template <class Stored, class Kept>
Volume::Voxels read_voxels_as(ByteReader& reader, i64 count, const Header& header) {
  std::vector<Stored> stored = reader.read_array<Stored>(count);
  const double slope = header.scaling[0];
  const double intercept = std::isfinite(header.scaling[1]) ? header.scaling[1] : 0;
  if (std::isfinite(slope) && slope != 0 && (slope != 1 || intercept != 0)) {
    std::vector<float> scaled(stored.size());
    std::ranges::transform(stored, scaled.begin(), [&](Stored value) {
      return static_cast<float>(static_cast<double>(value) * slope + intercept);
    });
    return scaled;
  }
  if constexpr (std::is_same_v<Stored, Kept>) {
    return stored;
  } else {
    return std::vector<Kept>(stored.begin(), stored.end());
  }
}

Volume::Voxels read_voxels(ByteReader& reader, i64 count, const Header& header) {
  switch (header.datatype) {
    case 2:
      return read_voxels_as<u8, u8>(reader, count, header);
    case 4:
      return read_voxels_as<i16, i16>(reader, count, header);
    case 8:
      return read_voxels_as<i32, i32>(reader, count, header);
    case 16:
      return read_voxels_as<float, float>(reader, count, header);
    case 64:
      return read_voxels_as<double, float>(reader, count, header);
    case 256:
      return read_voxels_as<std::int8_t, i16>(reader, count, header);
    case 512:
      return read_voxels_as<u16, i32>(reader, count, header);
    case 768:
      return read_voxels_as<u32, float>(reader, count, header);
    case 1024:
      return read_voxels_as<i64, float>(reader, count, header);
    case 1280:
      return read_voxels_as<u64, float>(reader, count, header);
    default:
      throw Error("its data type {} (complex, colour or bits) is not supported; save it as integers or floats",
                  header.datatype);
  }
}

Header header_of(std::string_view bytes) {
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    for (const Layout& layout : {nifti1, nifti2}) {
      ByteReader reader(bytes, order);
      if (bytes.size() < 4 || reader.read<i32>() != layout.header_bytes) continue;
      if (!reader.seek(layout.magic).read_text(4).starts_with('n'))
        throw Error(
            "it is in the Analyze format, where left and right are unknown; convert it again from the DICOM files");
      Header header = read_header(reader, layout);
      header.bytes = layout.header_bytes;
      header.order = order;
      return header;
    }
  }
  throw Error("not a NIfTI volume, though its name says so");
}

/// Without its voxels.
Volume volume_of(const Header& header) {
  const auto bounded = [](double size) { return static_cast<int>(std::clamp<double>(size, -1, most_voxels + 1)); };
  const auto size = [&](size_t axis) { return std::max(static_cast<double>(header.dim.at(axis)), 0.0); };
  Volume volume;
  volume.geometry = Geometry::from_voxel_to_scanner({bounded(size(1)), bounded(size(2)), bounded(size(3))},
                                                    voxel_to_scanner_of(header));
  volume.frames = bounded(size(4) * size(5) * size(6) * size(7));
  check_grid(volume.geometry, volume.frames);
  const int time_unit = header.units & 0x38;
  volume.scan.repetition_ms =
      static_cast<float>(header.pixdim[4] * (time_unit == 8 ? 1000 : (time_unit == 16 ? 1 : 0)));
  return volume;
}

/// b, c and d of a rotation's unit quaternion, with a >= 0.
Vec3d quaternion_of(const Affined& r) {
  // Row k is the quaternion times 4 times its component k; the largest is the most exact.
  const std::array<std::array<double, 4>, 4> rows{
      {{1 + r.x.x + r.y.y + r.z.z, r.y.z - r.z.y, r.z.x - r.x.z, r.x.y - r.y.x},
       {r.y.z - r.z.y, 1 + r.x.x - r.y.y - r.z.z, r.x.y + r.y.x, r.z.x + r.x.z},
       {r.z.x - r.x.z, r.x.y + r.y.x, 1 - r.x.x + r.y.y - r.z.z, r.y.z + r.z.y},
       {r.x.y - r.y.x, r.z.x + r.x.z, r.y.z + r.z.y, 1 - r.x.x - r.y.y + r.z.z}}};
  size_t best = 0;
  for (size_t k = 1; k < 4; ++k) best = rows[k][k] > rows[best][best] ? k : best;
  const auto& q = rows[best];
  const Vec3d imaginary{q[1], q[2], q[3]};
  return imaginary / std::copysign(std::sqrt(q[0] * q[0] + dot(imaginary, imaginary)), q[0] < 0 ? -1 : 1);
}

}  // namespace

size_t end_of_nifti_voxels(std::string_view start) {
  const Header header = header_of(start);
  const Volume volume = volume_of(header);
  const int type = header.datatype;
  const size_t voxel_bytes =
      type == 2 || type == 256 ? 1 : (type == 4 || type == 512 ? 2 : (type == 8 || type == 16 || type == 768 ? 4 : 8));
  return header.voxel_offset + checked_size(volume.geometry, volume.frames, voxel_bytes);
}

Volume decode_nifti(std::string_view bytes, std::optional<std::string_view> separate_voxels) {
  const Header header = header_of(bytes);
  Volume volume = volume_of(header);
  ByteReader voxels(separate_voxels.value_or(bytes), header.order);
  // In a single file an offset of 0 stands for the first place that voxels can have.
  voxels.seek(separate_voxels || header.voxel_offset != 0 ? header.voxel_offset : header.bytes + 4);
  volume.voxels = read_voxels(voxels, volume.geometry.voxel_count() * volume.frames, header);
  return volume;
}

Bytes encode_nifti(const Volume& volume) {
  const Geometry& grid = volume.geometry;
  const Layout& at = std::max({grid.size.x, grid.size.y, grid.size.z, volume.frames}) > 32767 ? nifti2 : nifti1;
  Bytes header(at.header_bytes + 4, '\0');
  const auto put = [&]<class Narrow, class Wide>(int offset, const std::vector<double>& values, Narrow /*type*/,
                                                 Wide /*type*/) {
    ByteWriter field(std::endian::little);
    for (const double value : values)
      at.wide ? field.write(static_cast<Wide>(value)) : field.write(static_cast<Narrow>(value));
    const Bytes bytes = field.finish();
    header.replace(offset, bytes.size(), bytes);
  };
  const Affined m = grid.voxel_to_scanner();
  const double handedness = m.determinant() < 0 ? -1 : 1;
  const Vec3d q = quaternion_of({grid.axes[0], grid.axes[1], grid.axes[2] * handedness, {}});
  const Vec3d size = grid.size.as<double>();
  const std::array<std::vector<double>, 4> code_and_bits{{{2, 8}, {4, 16}, {8, 32}, {16, 32}}};
  constexpr double millimetres_and_seconds = 2 + 8;
  put(0, {static_cast<double>(at.header_bytes)}, i32{}, i32{});
  put(at.dim, {volume.frames > 1 ? 4.0 : 3.0, size.x, size.y, size.z, static_cast<double>(volume.frames), 1, 1, 1},
      i16{}, i64{});
  put(at.datatype, code_and_bits.at(volume.voxels.index()), i16{}, i16{});
  put(at.pixdim,
      {handedness, grid.voxel_size.x, grid.voxel_size.y, grid.voxel_size.z, volume.scan.repetition_ms / 1000.0, 1, 1,
       1},
      0.F, 0.0);
  put(at.vox_offset, {static_cast<double>(header.size())}, 0.F, i64{});
  put(at.xyzt_units, {millimetres_and_seconds}, u8{}, i32{});
  put(at.qform_code, {1, 1}, i16{}, i32{});
  put(at.quatern_b, {q.x, q.y, q.z, m.offset.x, m.offset.y, m.offset.z}, 0.F, 0.0);
  put(at.srow_x, {m.x.x, m.y.x, m.z.x, m.offset.x, m.x.y, m.y.y, m.z.y, m.offset.y, m.x.z, m.y.z, m.z.z, m.offset.z},
      0.F, 0.0);
  const std::string_view magic = at.wide ? std::string_view("n+2\0\r\n\x1A\n", 8) : std::string_view("n+1\0", 4);
  header.replace(at.magic, magic.size(), magic);

  ByteWriter writer(std::endian::little);
  writer.write_text(header);
  std::visit([&](const auto& values) { writer.write_array(values); }, volume.voxels);
  return writer.finish();
}

}  // namespace gyrus
