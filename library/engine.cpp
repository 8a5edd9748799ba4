#include "gyrus/engine.h"

#include <mutex>

#include "front/all_commands.h"
#include "io/surface_file.h"
#include "mesh/curvature.h"
#include "stats/glm.h"
#include "surface/cortex_maps.h"
#include "surface/flatten.h"
#include "surface/inflate.h"
#include "surface/sphere.h"

namespace gyrus {
namespace {

void require(bool condition, const char* what) {
  if (!condition) throw std::invalid_argument(what);
}

template <class T>
bool are_finite(std::span<const T> values) {
  return std::ranges::all_of(values, [](T value) { return std::isfinite(value); });
}

template <class T>
std::vector<Vector3<T>> triples_of(std::span<const T> values) {
  require(values.size() % 3 == 0, "vertices and faces come in threes");
  std::vector<Vector3<T>> triples(values.size() / 3);
  for (size_t k = 0; k < triples.size(); ++k) triples[k] = {values[3 * k], values[3 * k + 1], values[3 * k + 2]};
  return triples;
}

std::vector<float> floats_of(const std::vector<Vec3>& points) {
  std::vector<float> values;
  values.reserve(3 * points.size());
  for (const Vec3 point : points) values.insert(values.end(), {point.x, point.y, point.z});
  return values;
}

Surface surface_of(Engine::Triangles triangles) {
  Surface surface{triples_of(triangles.vertices), triples_of(triangles.faces)};
  try {
    check_mesh(surface);
  } catch (const Error&) {
    throw std::invalid_argument("a surface needs finite vertices, and faces that hold only their numbers");
  }
  return surface;
}

std::vector<Vec3> vertices_like(Engine::Floats vertices, Engine::Triangles like) {
  require(vertices.size() == like.vertices.size(), "the two surfaces differ in their number of vertices");
  return surface_of({vertices, like.faces}).vertices;
}

struct OnDevice {
  Mesh mesh;
  Buffer<Vec3> points;

  OnDevice(Device& device, const Surface& surface) : mesh(device, surface), points(device, surface.vertices) {}
};

Matrix matrix_of(std::span<const double> values, size_t columns) {
  require(columns > 0 && !values.empty() && values.size() % columns == 0 && are_finite(values),
          "the design needs a row for each subject, the contrast a weight for each of its columns, and both finite "
          "numbers");
  Matrix matrix(static_cast<int>(values.size() / columns), static_cast<int>(columns));
  std::ranges::copy(values, matrix.values.begin());
  return matrix;
}

}  // namespace

Engine::Engine(Processor processor, int threads) {
  require(threads >= 0 && threads <= 4096, "the number of threads must be from 0 to 4096");
  device_ = processor == Processor::cuda ? make_cuda_device() : make_cpu_device(threads);
}

Engine::~Engine() = default;

std::string Engine::version() { return gyrus::version(); }

void Engine::interrupt() noexcept { device_->interrupt(); }

Engine::Printed Engine::run(const std::vector<std::string>& words, const std::string& subjects_folder) {
  const Command* command = words.empty() ? nullptr : find_command(words[0]);
  require(command != nullptr, "the first word is no command; gyrus --help lists them");
  const Arguments arguments(command->syntax, {words.begin() + 1, words.end()});
  require(command->name != "recon-all" || !arguments.has("-use-cuda") || device_->is_gpu(),
          "-use-cuda does not choose the device here; ask for cuda instead");
  Printed printed;
  std::mutex mutex;
  const auto appender = [&mutex](std::string& to) {
    return [&](const std::string& text) {
      const std::scoped_lock lock(mutex);
      to += text;
    };
  };
  const Context context{[this]() -> Device& { return *device_; },
                        Files(),
                        appender(printed.output),
                        appender(printed.warnings),
                        subjects_folder,
                        device_->is_gpu()};
  try {
    command->run(arguments, context);
  } catch (const ExitStatus& exit) {
    throw Error("{} ended with status {}: {}{}", command->name, exit.status, printed.output, printed.warnings);
  }
  device_->synchronize();
  context.files.flush();
  return printed;
}

Engine::Inflated Engine::inflate(Triangles surface) {
  const OnDevice given(*device_, surface_of(surface));
  Inflation inflation = gyrus::inflate(given.mesh, given.points, {});
  return {floats_of(inflation.points.download()), std::move(inflation.sulc)};
}

std::vector<float> Engine::sphere(Triangles inflated, Floats white) {
  return floats_of(
      map_to_sphere(*device_, surface_of(inflated), vertices_like(white, inflated), standard_sphere_radius).points);
}

std::vector<float> Engine::flatten(Triangles white, Floats inflated) {
  const Surface disc = surface_of(white);
  std::vector<float> flat(2 * disc.vertices.size(), NAN);
  for (const PatchPoint& point :
       gyrus::flatten(*device_, disc.faces, disc.vertices, vertices_like(inflated, white)).patch) {
    flat[2 * point.vertex] = point.position.x;
    flat[2 * point.vertex + 1] = point.position.y;
  }
  return flat;
}

std::vector<float> Engine::smooth_values(Triangles surface, Floats values, int steps) {
  require(3 * values.size() == surface.vertices.size(), "there must be one value for each vertex");
  require(steps >= 0, "the number of steps cannot be negative");
  Buffer<float> smoothed(*device_, std::vector<float>(values.begin(), values.end()));
  smooth(Mesh(*device_, surface_of(surface)), smoothed, steps);
  return smoothed.download();
}

Engine::Curvature Engine::curvature(Triangles surface) {
  const OnDevice given(*device_, surface_of(surface));
  const Curvatures found = fit_curvatures(given.mesh, given.points);
  return {found.mean.download(), found.gaussian.download()};
}

std::vector<float> Engine::vertex_areas(Triangles surface) {
  const OnDevice given(*device_, surface_of(surface));
  return gyrus::vertex_areas(given.mesh, given.points).download();
}

std::vector<float> Engine::thickness(Triangles white, Floats pial) {
  constexpr float most_mm = 5;
  const OnDevice given(*device_, surface_of(white));
  const Buffer<Vec3> outer(*device_, vertices_like(pial, white));
  return cortical_thickness(given.mesh, given.points, outer, most_mm).download();
}

Engine::LinearFit Engine::glm(Floats data, const LinearModel& given) {
  require(given.subjects > 0 && !data.empty() && data.size() % given.subjects == 0 &&
              given.design.size() % given.subjects == 0,
          "the data and the design need a row for each subject");
  require(are_finite(data), "the data hold values that are not finite");
  require(data.size() / given.subjects <= 1U << 30U, "the data have too many points");
  const size_t columns = given.design.size() / given.subjects;
  const Model model{matrix_of(given.design, columns), {{"contrast", matrix_of(given.contrast, columns)}}};
  require(model.design.rows > model.design.columns, "there must be more subjects than columns in the design");
  try {
    checked_condition(model);
    check_contrast(model.contrasts[0], model.design.columns);
  } catch (const Error& error) {
    throw std::invalid_argument(error.what());
  }
  const Geometry line{.size = {static_cast<int>(data.size() / given.subjects), 1, 1}};
  const SearchSpace space = volume_space(*device_, line, {}, Touching::never);
  Maps maps = space.upload(data);
  const Fit fit = fit_glm(space, model, {}, maps);
  const ContrastTest& test = fit.tests[0];
  return {fit.dof,
          space.spread(fit.beta.download()),
          space.spread(test.gamma.download()),
          space.spread(fit.residual_variance.download()),
          space.spread(test.values.download()),
          space.spread(significance_of(test).sig)};
}

}  // namespace gyrus
