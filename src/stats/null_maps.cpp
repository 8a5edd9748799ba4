#include "stats/null_maps.h"

#include <memory>
#include <numeric>

#include "base/error.h"
#include "compute/primitives.h"
#include "stats/permutation_kernels.h"
#include "stats/smoothing.h"

namespace gyrus {
namespace {

/// As many as `wanted`, in whole Lanes, unless they would take more than a few hundred megabytes.
int batch_for(const SearchSpace& space, int wanted_on_cpu, int wanted_on_gpu) {
  constexpr int most_values = 40'000'000;
  const int fitting = most_values / std::max(space.count(), 1) / cpu_lanes * cpu_lanes;
  return std::clamp(fitting, cpu_lanes, space.device().is_gpu() ? wanted_on_gpu : wanted_on_cpu);
}

class NoiseSource {
 public:
  NoiseSource(const SearchSpace& space, const Noise& noise, Keeping keeping = Keeping::constants)
      : noise_(noise), points_(space.device(), space.points), smoother_(space, noise.fwhm, keeping) {}

  /// `first` is even.
  void draw(i64 first, Maps& maps) const {
    const auto [low, high] = noise_.uniform.value_or(std::pair{0.F, 0.F});
    launch(maps.device(), maps.extent(),
           DrawNoiseMaps{points_, noise_.seed, first / 2, low, high - low, maps.runs(), maps});
    smoother_(maps);
  }

 private:
  Noise noise_;
  Buffer<i32> points_;
  Smoother smoother_;
};

Statistic statistic_of(const Model& model, const LocalTerms& local) {
  return {model.contrasts.front().weights.rows,
          static_cast<double>(model.design.rows - model.design.columns - std::ssize(local.regressors))};
}

/// For models that differ from point to point: a whole fit of each repetition's data.
NullMaps refits(const SearchSpace& space, Model model, const LocalTerms& local, int repetitions,
                const std::function<void(int repetition, Maps& data)>& make_data) {
  model.contrasts.resize(1);
  model.contrasts[0].null_values.clear();
  return {statistic_of(model, local), repetitions, [&space, &local, model, make_data](int first, Maps& maps) {
            Maps data(space.device(), space.count(), model.design.rows);
            for (int map = 0; map < maps.count(); ++map) {
              make_data(first + map, data);
              const Fit fit = fit_glm(space, model, local, data);
              launch(space.device(), space.count(), CopyIntoMap{fit.tests[0].values, maps, map});
            }
          }};
}

/// A unit row for each block.
Matrix block_means(int subjects, const std::vector<int>& blocks) {
  if (blocks.empty()) return {1, subjects, 1 / std::sqrt(subjects)};
  Matrix rows(std::ranges::max(blocks) + 1, subjects);
  std::vector<int> members(rows.rows);
  for (const int block : blocks) ++members[block];
  for (int subject = 0; subject < subjects; ++subject)
    rows(blocks[subject], subject) = 1 / std::sqrt(members[blocks[subject]]);
  return rows;
}

/// The nuisance that no shuffle changes. It is taken out of the data once, instead of being fitted every time.
Matrix unchanged_nuisance(const DesignSplit& split, int subjects, const Exchangeability& exchange) {
  if (exchange.flips_signs) return {0, subjects};
  if (!exchange.whole_blocks && !exchange.blocks.empty()) {
    Matrix means = block_means(subjects, exchange.blocks);
    if (split.effect_within(means) > 1 - 1e-6)
      throw Error("the contrast compares whole blocks, so shuffling within them changes nothing; shuffle whole blocks");
    if (split.is_nuisance(means)) return means;
  }
  Matrix mean = block_means(subjects, {});
  return split.is_nuisance(mean) ? mean : Matrix(0, subjects);
}

using ShuffleSeries = std::function<Shuffle(int repetition)>;

/// For a design that all points share: one matrix product for a batch of shuffles.
NullMaps projections(const Model& model, const std::shared_ptr<Maps>& data, const Exchangeability& exchange,
                     const ShuffleSeries& shuffle_of) {
  Device& device = data->device();
  const int subjects = model.design.rows;
  const DesignSplit split(model.design, model.contrasts.front().weights);
  const Matrix removed = unchanged_nuisance(split, subjects, exchange);
  launch(device, data->points(), NormaliseSubjects{Buffer<double>(device, removed.values), subjects, *data});
  const auto basis = std::make_shared<Buffer<double>>(device, split.basis_without(removed).values);
  const Statistic statistic = statistic_of(model, {});
  return {statistic, 0, [=, &device](int first, Maps& maps) {
            std::vector<i32> rows;
            for (int map = 0; map < maps.count(); ++map)
              std::ranges::copy(shuffle_of(first + map), std::back_inserter(rows));
            const int columns = basis->size() / subjects;
            const int padded =
                Runs{subjects, TestShuffledDesigns::subjects_at_once}.count() * TestShuffledDesigns::subjects_at_once;
            Maps designs(device, columns * padded, maps.count());
            launch(device, Int3{maps.count(), subjects, columns},
                   ShuffleDesigns{*basis, Buffer<i32>(device, rows), subjects, padded, designs});
            launch(device, Int3{maps.groups(), Runs{maps.points(), TestShuffledDesigns::tile_points}.count(), 1},
                   TestShuffledDesigns{*data, designs, maps.points(), padded, columns, statistic.rows,
                                       static_cast<float>(statistic.dof), maps});
          }};
}

}  // namespace

void draw_noise(const SearchSpace& space, u64 seed, i64 first, Maps& maps) {
  NoiseSource(space, {.seed = seed}).draw(first, maps);
}

void standardise(Maps& maps) {
  Device& device = maps.device();
  const Runs runs{maps.points(), 256};
  Maps sums(device, runs.count(), maps.count());
  Maps squares(device, runs.count(), maps.count());
  Maps scaling(device, 2, maps.count());
  launch(device, Int3{maps.groups(), runs.count(), 1}, SumMapRuns{maps, runs, sums, squares});
  launch(device, maps.count(), FindMapScaling{sums, squares, runs, scaling});
  launch(device, maps.extent(), ScaleMaps{scaling, maps.runs(), maps});
}

double matching_fwhm(const SearchSpace& space, double estimated, int dof) {
  const int steps = space.grid ? 0 : smoothing_steps(space, estimated);
  if (steps == 0) return estimated;
  // As many maps as the residuals have, or enough, so that the estimate has the same bias.
  Maps maps(space.device(), space.count(), std::min(dof, 128));
  draw_noise(space, 0, 0, maps);
  // The padding holds noise too, which the estimate would count.
  const std::vector<i32> points = every_point(space.count());
  Maps unpadded(space.device(), maps.download(space.count(), points), space.count(), points);
  smooth_in_steps(space, unpadded, steps);
  const double found = estimate_smoothness(space, unpadded).fwhm;
  return found > 0 ? std::round(100 * fwhm_of_steps(space, steps) * estimated / found) / 100 : estimated;
}

NullMaps gaussian_fields(const SearchSpace& space, const Noise& noise, int repetitions) {
  const auto source =
      std::make_shared<NoiseSource>(space, Noise{noise.seed, noise.fwhm, {}}, Keeping::variance_of_noise);
  const auto fill = [source, lost_scale = noise.fwhm > 0 && !space.grid](int first, Maps& maps) {
    source->draw(first, maps);
    if (lost_scale) standardise(maps);
  };
  return {{}, repetitions, fill, batch_for(space, cpu_lanes, 256)};
}

NullMaps noise_fits(const SearchSpace& space, const Model& model, const LocalTerms& local, const Noise& noise,
                    int repetitions) {
  const auto source = std::make_shared<NoiseSource>(space, noise);
  if (noise.uniform || !local.empty()) {
    return refits(space, model, local, repetitions,
                  [source](int repetition, Maps& data) { source->draw(i64{repetition} << 32U, data); });
  }
  // Gaussian noise looks the same in every orthonormal basis of the subjects, the design's among them. So the first
  // fields can stand for the effect and the next for the residuals, and those of the nuisance are never needed.
  const Statistic statistic = statistic_of(model, local);
  const auto fill = [source, statistic](int first, Maps& effects) {
    Device& device = effects.device();
    Maps field(device, effects.points(), effects.count());
    i64 fields_drawn = 0;
    const auto draw = [&](Maps& maps) { source->draw((fields_drawn++ << 32U) + first, maps); };
    const auto sum_of_squares = [&](double fields) {
      Maps squares(device, effects.points(), effects.count());
      for (int k = 0; k < fields; ++k) {
        draw(field);
        launch(device, field.extent(), AddSquaredMaps{field, field.runs(), squares});
      }
      return squares;
    };
    if (statistic.rows == 1) {
      draw(effects);
    } else {
      effects = sum_of_squares(statistic.rows);
    }
    launch(device, Int3{effects.count(), effects.points(), 1},
           DivideEffectByResiduals{sum_of_squares(statistic.dof), statistic.rows, static_cast<float>(statistic.dof),
                                   effects});
  };
  return {statistic, repetitions, fill, batch_for(space, cpu_lanes, 128)};
}

bool needs_sign_flips(const Matrix& design, const Contrast& contrast) {
  Matrix weights(1, design.columns);
  for (int row = 0; row < contrast.weights.rows; ++row) {
    std::copy_n(contrast.weights.row(row).begin(), design.columns, weights.values.begin());
    if (DesignSplit(design, weights).effect_within(block_means(design.rows, {})) > 1e-8) return true;
  }
  return false;
}

NullMaps shuffled_fits(const SearchSpace& space, const Model& model, const LocalTerms& local, Maps data,
                       const Permutation& permutation, int repetitions) {
  if (permutation.what != Shuffled::data)
    fit_glm(space, model, local, data,
            permutation.what == Shuffled::residuals ? Leave::residuals : Leave::null_residuals);
  const auto kept = std::make_shared<Maps>(std::move(data));
  const int subjects = model.design.rows;
  const Shuffles shuffles(subjects, permutation.exchange);
  ShuffleSeries shuffle_of = [shuffles, seed = permutation.seed](int repetition) {
    return shuffles.draw(seed, repetition);
  };
  if (permutation.exhaustive) {
    Matrix distinct_rows(subjects, 1);
    std::iota(distinct_rows.values.begin(), distinct_rows.values.end(), 0);
    std::vector<Shuffle> all = shuffles.enumerate(local.empty() ? model.design : distinct_rows, repetitions);
    repetitions = static_cast<int>(all.size());
    // In random order, so that what an interrupted run keeps is a fair sample.
    shuffle_of = [all = std::move(all), order = Shuffles(repetitions, {}).draw(permutation.seed, 0)](int repetition) {
      return all[order[repetition]];
    };
  }
  if (!local.empty()) {
    return refits(space, model, local, repetitions, [kept, shuffle_of](int repetition, Maps& shuffled) {
      launch(kept->device(), Int3{kept->count(), kept->points(), 1},
             ShuffleSubjects{*kept, Buffer<i32>(kept->device(), shuffle_of(repetition)), shuffled});
    });
  }
  NullMaps maps = projections(model, kept, permutation.exchange, shuffle_of);
  maps.repetitions = repetitions;
  maps.batch = batch_for(space, 2 * cpu_lanes, 256);
  return maps;
}

}  // namespace gyrus
