// gyrus inside your own program: link gyrus::gyrus. Python's module is built on this.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace gyrus {

class Device;

/// Runs commands and algorithms on the CPU or on a GPU. Arrays that do not fit together throw std::invalid_argument,
/// and other bad input std::runtime_error.
class __attribute__((visibility("default"))) Engine {
 public:
  enum class Processor : bool { cpu, cuda };

  /// Throws if CUDA is asked for and there is no usable GPU. With 0 threads, OMP_NUM_THREADS or all cores are used.
  explicit Engine(Processor processor = Processor::cpu, int threads = 0);
  ~Engine();

  static std::string version();

  /// From any thread: makes the work in progress, and all later work of this engine, throw.
  void interrupt() noexcept;

  struct Printed {
    std::string output, warnings;
  };

  /// A command line, such as {"recon-all", "-i", "T1.nii.gz", "-s", "bert", "-all"}. Returns once its files are stored.
  Printed run(const std::vector<std::string>& words, const std::string& subjects_folder = "");

  /// Vertices are x, y and z in turn, in mm. So are those of other surfaces with the same faces.
  using Floats = std::span<const float>;
  struct Triangles {
    Floats vertices;
    /// Three vertex numbers each, counter-clockwise seen from outside.
    std::span<const std::int32_t> faces;
  };

  struct Inflated {
    std::vector<float> vertices, sulc;
  };
  Inflated inflate(Triangles surface);

  /// Of radius 100, with the distances of `white`.
  std::vector<float> sphere(Triangles inflated, Floats white);

  /// Lays a disc flat, with the distances of `white`. Returns x and y; NaN for the vertices that no face has.
  std::vector<float> flatten(Triangles white, Floats inflated);

  /// Each step takes the mean of a vertex and its neighbours.
  std::vector<float> smooth_values(Triangles surface, Floats values, int steps);

  struct Curvature {
    std::vector<float> mean, gaussian;
  };
  /// The mean curvature is positive in sulci.
  Curvature curvature(Triangles surface);

  std::vector<float> vertex_areas(Triangles surface);
  /// At most 5 mm.
  std::vector<float> thickness(Triangles white, Floats pial);

  /// Matrices are stored row after row.
  struct LinearModel {
    int subjects = 0;
    /// A row for each subject, and a row for each tested combination of the design's columns.
    std::span<const double> design, contrast;
  };
  struct LinearFit {
    int degrees_of_freedom = 0;
    /// A row for each column of the design, and for each row of the contrast.
    std::vector<float> beta, gamma;
    /// The statistic is t for a contrast of one row, and otherwise F. sig is -log10 p, two-sided, with the sign of t.
    std::vector<float> residual_variance, statistic, sig;
  };
  /// At every point; `data` has a row for each subject.
  LinearFit glm(Floats data, const LinearModel& model);

 private:
  std::unique_ptr<Device> device_;
};

}  // namespace gyrus
