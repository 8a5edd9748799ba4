#include "nbody/body_file.h"

#include "common/columns.h"

namespace gyrus::nbody {

constexpr const char* header = "m,x,y,z,vx,vy,vz";

std::vector<Body> decode_bodies(std::string_view text) {
  const TextTable table(text);
  const auto columns = ports::find_columns(table, split(header, ","));
  if (table.rows.size() > most_bodies)
    throw Error("it has {} bodies, and the limit is {}", table.rows.size(), most_bodies);
  std::vector<Body> bodies;
  for (const TextLine& row : table.rows) {
    const auto cell = [&](int column) { return table.number(row, columns[column]); };
    bodies.push_back({cell(0), {cell(1), cell(2), cell(3)}, {cell(4), cell(5), cell(6)}, row.number});
    if (bodies.back().mass < 0) throw Error("line {}: the mass is negative; it must be 0 or more", row.number);
  }
  return bodies;
}

std::string encode_bodies(const std::vector<Body>& bodies, Precision precision) {
  const auto cells = [&](Vec3d v) {
    return precision == Precision::single ? format("{:.9g},{:.9g},{:.9g}", v.x, v.y, v.z)
                                          : format("{},{},{}", v.x, v.y, v.z);
  };
  std::string text = format("{}\n", header);
  for (const Body& body : bodies) text += format("{},{},{}\n", body.mass, cells(body.position), cells(body.velocity));
  return text;
}

}  // namespace gyrus::nbody
