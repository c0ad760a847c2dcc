// Draws a language model's next token for each sequence of a batch: from its k likeliest, and of those from the fewest
// that hold a share p of the probability.
#include "example.hpp"

#include <sluice/pipeline.hpp>

#include <numeric>

namespace sl = sluice;

namespace {

struct settings {
  std::size_t k = 50;
  float p = 0.9F;
  float temperature = 0.8F;
};

/// `draws` has a number from [0, 1) for each row of `logits`. Only the first step reads the whole vocabulary.
sl::device_vector<sl::index_t> sample(sl::pitched_view<const float> logits, sl::span<const float> draws, settings how) {
  const auto likeliest = logits | sl::per_row(sl::top_k(how.k));
  const auto best = likeliest.view();
  const auto weight = [=] SLUICE_FN(sl::index_t row, sl::index_t, sl::indexed<float> token) {
    return std::exp((token.value - best(row, 0).value) / how.temperature);
  };
  const auto running = likeliest | sl::views::transform_indexed(weight) | sl::per_row(sl::inclusive_scan);

  const auto sums = running.view();
  const auto is_enough = [=]
      SLUICE_FN(sl::index_t row, sl::index_t, float so_far) { return so_far >= how.p * sums(row, sums.cols() - 1); };
  const auto last_kept = running | sl::views::transform_indexed(is_enough) | sl::per_row(sl::find(true));

  const auto last = last_kept.view();
  const auto is_reached = [=]
      SLUICE_FN(sl::index_t row, sl::index_t, float so_far) { return so_far >= draws[row] * sums(row, last[row]); };
  const auto chosen = running | sl::views::transform_indexed(is_reached) | sl::per_row(sl::find(true));

  const auto token = [=] SLUICE_FN(sl::index_t row, sl::index_t rank) { return best(row, rank).index; };
  return chosen | sl::views::enumerate | sl::transform(token) | sl::to<sl::device_vector>();
}

/// The same for one row, in plain C++.
sl::index_t sample_on_host(std::span<const float> logits, double draw, settings how) {
  std::vector<sl::index_t> tokens(logits.size());
  std::iota(tokens.begin(), tokens.end(), 0);
  std::ranges::stable_sort(tokens, std::greater<>{}, [&](sl::index_t token) { return logits[token]; });
  std::vector<double> sums;
  for (const sl::index_t token : std::span(tokens).first(how.k)) {
    sums.push_back((sums.empty() ? 0 : sums.back()) +
                   std::exp((logits[token] - logits[tokens[0]]) / double{how.temperature}));
  }
  const double kept = *std::ranges::lower_bound(sums, how.p * sums.back());
  return tokens[std::ranges::lower_bound(sums, draw * kept) - sums.begin()];
}

} // namespace

int main() {
  return example::run([] {
    constexpr std::size_t sequences = 8;
    constexpr std::size_t vocabulary = 128'256;
    std::vector<float> logits = example::random_floats(1, sequences * vocabulary, 0, 1);
    std::ranges::transform(logits, logits.begin(), [](float uniform) { return -std::log(1 - uniform); });
    const std::vector<float> draws = example::random_floats(2, sequences, 0, 1);

    const sl::device_matrix<float> on_device(sequences, vocabulary, logits);
    const auto tokens = sl::to_host(sample(on_device.view(), sl::device_vector<float>(draws).view(), {}));
    for (std::size_t row = 0; row < sequences; ++row) {
      const auto own = std::span(logits).subspan(row * vocabulary, vocabulary);
      std::printf("sequence %zu draws %.3f and takes token %6td, whose logit is %.2f\n", row, draws[row], tokens[row],
                  own[tokens[row]]);
      example::check(tokens[row] == sample_on_host(own, draws[row], {}), "the token");
    }
  });
}
