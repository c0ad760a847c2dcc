#include "report.hpp"

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <map>
#include <ranges>
#include <span>

namespace fashion {
namespace {

std::span<const std::int64_t> first_five(std::span<const std::int64_t> all) {
  return all.first(std::min<std::size_t>(all.size(), 5));
}

void print_classes(const dataset& data, const outcome& result) {
  struct tally {
    std::size_t images = 0;
    std::size_t wrong = 0;
  };
  std::map<std::uint8_t, tally> classes;
  for (std::size_t i = 0; i < result.labels.size(); ++i) {
    tally& own = classes[data.test.labels[i]];
    ++own.images;
    own.wrong += result.labels[i] != data.test.labels[i] ? 1 : 0;
  }
  std::printf("\n%-12s %7s %7s %9s\n", "class", "images", "right", "accuracy");
  for (const auto& [label, counted] : classes) {
    const std::size_t right = counted.images - counted.wrong;
    std::printf("%-12s %7zu %7zu %8.1f%%\n", class_name(label).c_str(), counted.images, right,
                100.0 * static_cast<double>(right) / static_cast<double>(counted.images));
  }
}

} // namespace

void print_outcome(const dataset& data, const outcome& result) {
  const std::size_t queries = result.neighbours.size();
  std::vector<std::int64_t> mistakes;
  std::ranges::copy_if(std::views::iota(std::int64_t{0}, std::ssize(result.labels)), std::back_inserter(mistakes),
                       [&](std::int64_t i) { return result.labels[i] != data.test.labels[i]; });
  std::printf("correct: %zu of %zu\n", queries - mistakes.size(), queries);
  print_classes(data, result);

  std::printf("\nfirst neighbours:");
  const char* separator = " ";
  for (const std::int64_t neighbour : first_five(result.neighbours)) {
    std::printf("%s%" PRId64, std::exchange(separator, ", "), neighbour);
  }
  std::printf("\nfirst mistakes:%s\n", mistakes.empty() ? " none" : "");
  for (const std::int64_t i : first_five(mistakes)) {
    const std::int64_t neighbour = result.neighbours[i];
    std::printf("  test image %" PRId64 " (%s) is nearest to training image %" PRId64 " (%s)", i,
                class_name(data.test.labels[i]).c_str(), neighbour, class_name(data.train.labels[neighbour]).c_str());
    if (result.k > 1) {
      std::printf(", and its %zu nearest say %s", result.k, class_name(result.labels[i]).c_str());
    }
    std::printf("\n");
  }
}

void stopwatch::end_stage(const char* name) {
  const clock::time_point now = clock::now();
  milliseconds_.emplace_back(name, std::chrono::duration<double, std::milli>(now - start_).count());
  start_ = last_news_ = now;
}

void stopwatch::progress(std::size_t done, std::size_t total) {
  if (done < total && clock::now() - last_news_ >= std::chrono::seconds(1)) {
    last_news_ = clock::now();
    std::fprintf(stderr, "  %zu of %zu images labelled\n", done, total);
  }
}

void stopwatch::print() const {
  std::printf("\n%-40s %10s\n", "stage", "ms");
  for (const auto& [name, time] : milliseconds_) {
    std::printf("%-40s %10.2f\n", name, time);
  }
}

} // namespace fashion
