// gyrus._core: the Engine on NumPy arrays. The package's functions, which are public, call it.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <future>

#include "gyrus/engine.h"

namespace nb = nanobind;
using gyrus::Engine;

namespace {

template <class T>
using Given = nb::ndarray<const T, nb::c_contig, nb::device::cpu>;
using Floats = Given<float>;
using Faces = Given<std::int32_t>;

template <class T>
std::span<const T> span_of(const Given<T>& array) {
  return {array.data(), array.size()};
}

Engine::Triangles triangles_of(const Floats& vertices, const Faces& faces) {
  return {span_of(vertices), span_of(faces)};
}

nb::ndarray<nb::numpy, float> array_of(std::vector<float> values) {
  auto* kept = new std::vector<float>(std::move(values));
  const nb::capsule owner(kept, [](void* memory) noexcept { delete static_cast<std::vector<float>*>(memory); });
  return {kept->data(), {kept->size()}, owner};
}

struct Runner {
  bool on_cuda;
  int threads;

  Engine start() const {
    const nb::gil_scoped_release released;
    return Engine(on_cuda ? Engine::Processor::cuda : Engine::Processor::cpu, threads);
  }

  /// The work has a thread of its own, so that this one can let Python see Ctrl-C.
  template <class Method, class... Arguments>
  auto call(Method method, const Arguments&... arguments) const {
    Engine engine = start();
    auto work = std::async(std::launch::async, [&] { return (engine.*method)(arguments...); });
    const auto has_ended = [&] {
      const nb::gil_scoped_release released;
      return work.wait_for(std::chrono::milliseconds(30)) == std::future_status::ready;
    };
    while (!has_ended()) {
      if (PyErr_CheckSignals() == 0) continue;
      engine.interrupt();
      while (!has_ended()) {
      }
      throw nb::python_error();
    }
    return work.get();
  }
};

nb::bytes bytes_of(const std::string& text) { return nb::bytes(text.data(), text.size()); }

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): nanobind's macro declares it.
NB_MODULE(_core, module) {
  module.attr("version") = Engine::version();
  nb::class_<Runner>(module, "Runner")
      .def(nb::init<bool, int>())
      // File names need not be UTF-8, so they travel as bytes.
      .def("run",
           [](const Runner& runner, const std::vector<nb::bytes>& given, const nb::bytes& folder) {
             std::vector<std::string> words;
             for (const nb::bytes& word : given) words.emplace_back(word.c_str(), word.size());
             const auto printed = runner.call(&Engine::run, words, std::string(folder.c_str()));
             return nb::make_tuple(bytes_of(printed.output), bytes_of(printed.warnings));
           })
      .def("inflate",
           [](const Runner& runner, const Floats& vertices, const Faces& faces) {
             const auto result = runner.call(&Engine::inflate, triangles_of(vertices, faces));
             return nb::make_tuple(array_of(result.vertices), array_of(result.sulc));
           })
      .def("sphere",
           [](const Runner& runner, const Floats& inflated, const Faces& faces, const Floats& white) {
             return array_of(runner.call(&Engine::sphere, triangles_of(inflated, faces), span_of(white)));
           })
      .def("flatten",
           [](const Runner& runner, const Floats& white, const Faces& faces, const Floats& inflated) {
             return array_of(runner.call(&Engine::flatten, triangles_of(white, faces), span_of(inflated)));
           })
      .def(
          "smooth_values",
          [](const Runner& runner, const Floats& vertices, const Faces& faces, const Floats& values, int steps) {
            return array_of(runner.call(&Engine::smooth_values, triangles_of(vertices, faces), span_of(values), steps));
          })
      .def("curvature",
           [](const Runner& runner, const Floats& vertices, const Faces& faces) {
             const auto result = runner.call(&Engine::curvature, triangles_of(vertices, faces));
             return nb::make_tuple(array_of(result.mean), array_of(result.gaussian));
           })
      .def("vertex_areas",
           [](const Runner& runner, const Floats& vertices, const Faces& faces) {
             return array_of(runner.call(&Engine::vertex_areas, triangles_of(vertices, faces)));
           })
      .def("thickness",
           [](const Runner& runner, const Floats& white, const Faces& faces, const Floats& pial) {
             return array_of(runner.call(&Engine::thickness, triangles_of(white, faces), span_of(pial)));
           })
      .def("glm", [](const Runner& runner, const Floats& data, int subjects, const Given<double>& design,
                     const Given<double>& contrast) {
        const auto fit =
            runner.call(&Engine::glm, span_of(data), Engine::LinearModel{subjects, span_of(design), span_of(contrast)});
        return nb::make_tuple(fit.degrees_of_freedom, array_of(fit.beta), array_of(fit.gamma),
                              array_of(fit.residual_variance), array_of(fit.statistic), array_of(fit.sig));
      });
}
