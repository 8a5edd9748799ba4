#pragma once

#include "io/files.h"
#include "mesh/surface.h"

namespace gyrus {

/// Throws unless the vertices are finite and the faces hold only their numbers.
void check_mesh(const Surface& surface);

bool names_volume(const std::string& path);

/// Triangle and quad files, or GIFTI by the name's ending. Quads are split as FreeSurfer splits them.
Surface read_surface(const Files& files, const std::string& path);
/// A triangle file, unless the name ends in .gii, .stl or .asc.
void write_surface(const Files& files, const std::string& path, const Surface& surface);

/// One value per vertex, from a curv file or, by the name's ending, a volume or GIFTI.
std::vector<float> read_vertex_values(const Files& files, const std::string& path);
/// Also checks that there are `vertex_count` of them.
std::vector<float> read_vertex_values(const Files& files, const std::string& path, size_t vertex_count);
void write_vertex_values(const Files& files, const std::string& path, const std::vector<float>& values,
                         size_t face_count);

Label read_label(const Files& files, const std::string& path);
void write_label(const Files& files, const std::string& path, const Label& label);

Annotation read_annotation(const Files& files, const std::string& path);
void write_annotation(const Files& files, const std::string& path, const Annotation& annotation);

Patch read_patch(const Files& files, const std::string& path);
void write_patch(const Files& files, const std::string& path, const Patch& patch);

/// "lh" or "rh", from the first letter of the file's name; empty if it is neither.
std::string hemisphere_of(const std::string& path);

/// FreeSurfer's rule for an output name: without a slash it goes beside the input, with its hemisphere in front.
std::string path_beside_surface(const std::string& name, const std::string& input_surface);

}  // namespace gyrus
