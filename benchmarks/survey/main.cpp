// Checks and times each cell of the survey, and prints the worst first. docs/performance.md gives the method.
#include "survey.hpp"

#include <sluice/core/call.hpp>

#ifndef SLUICE_HOST
#include "../harness.hpp"

#include <cuda_runtime_api.h>
#endif

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <map>
#include <random>
#include <regex>
#include <vector>

namespace survey {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;
using preparation = void (*)(const request&);

std::map<std::string, preparation>& cells() {
  static std::map<std::string, preparation> all;
  return all;
}

struct timing {
  double sluice = 0;
  double peer = 0;
};

double microseconds_for(const std::function<void()>& run) {
  const auto start = std::chrono::steady_clock::now();
  run();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

/// The medians of 15 turns after a warm-up, or of fewer once they have taken a tenth of a second.
timing medians(const std::function<void()>& sluice, const std::function<void()>& peer) {
  sluice();
  peer();
  std::vector<double> ours;
  std::vector<double> theirs;
  for (double spent = 0; ours.size() < 15 && (ours.size() < 3 || spent < 100'000);) {
    spent += ours.emplace_back(microseconds_for(sluice));
    spent += theirs.emplace_back(microseconds_for(peer));
  }
  std::ranges::sort(ours);
  std::ranges::sort(theirs);
  return {ours[ours.size() / 2], theirs[theirs.size() / 2]};
}

bool is_right(preparation prepare) {
  bool right = false;
  prepare({4 * mebibyte, true, [&](const trial& work) {
             work.sluice();
             work.plain_loop();
             right = work.agree();
           }});
  return right;
}

#ifdef SLUICE_HOST
constexpr const char* peer_name = "a plain loop";
constexpr std::size_t usual_mebibytes = 32;

timing time_of(preparation prepare, std::size_t bytes) {
  timing taken;
  prepare({bytes, true, [&](const trial& work) { taken = medians(work.sluice, work.plain_loop); }});
  return taken;
}
#else
constexpr const char* peer_name = "the limit";
constexpr std::size_t usual_mebibytes = 1024;

timing time_of(preparation prepare, std::size_t bytes) {
  timing taken;
  prepare({bytes, false, [&](const trial& work) {
             work.sluice();
             const traffic moved = work.must_move();
             const bench::contender limit = bench::limit(moved.read, moved.written);
             taken = medians(work.sluice, [&] {
               limit.run();
               bench::require(cudaStreamSynchronize(nullptr));
             });
           }});
  return taken;
}
#endif

int run(const std::regex& chosen, std::size_t mebibytes) {
  std::printf("# %s, %zu MiB. Microseconds of sluice and of %s\n", sluice::device_description().c_str(), mebibytes,
              peer_name);
  std::multimap<double, std::pair<std::string, timing>> by_ratio;
  int wrong = 0;
  for (const auto& [name, prepare] : cells()) {
    if (!std::regex_search(name, chosen)) {
      continue;
    }
    try {
      if (!is_right(prepare)) {
        throw std::runtime_error("wrong result");
      }
      const timing taken = time_of(prepare, mebibytes * mebibyte);
      by_ratio.emplace(taken.peer / taken.sluice, std::pair(name, taken));
      std::fprintf(stderr, "%.2f %s\n", taken.peer / taken.sluice, name.c_str()); // Progress.
    } catch (const std::exception& failure) {
      std::fprintf(stderr, "survey: %s: %s\n", name.c_str(), failure.what());
      ++wrong;
    }
  }
  const auto at_least = [&](double ratio) { return std::distance(by_ratio.lower_bound(ratio), by_ratio.end()); };
  for (const auto& [ratio, row] : by_ratio) {
    std::printf("%.2f %-64s %7.0f %7.0f\n", ratio, row.first.c_str(), row.second.sluice, row.second.peer);
  }
  std::printf("# Of %zu cells, %td reach 0.8 and %td reach 0.5\n", by_ratio.size(), at_least(0.8), at_least(0.5));
  return wrong == 0 && !by_ratio.empty() ? 0 : 1;
}

} // namespace

std::vector<int> segment_offsets(std::size_t size, bool skewed) {
  const auto end = static_cast<double>(size);
  std::minstd_rand engine(1);
  std::vector<int> offsets{0};
  while (offsets.back() < end) {
    const double chance = static_cast<double>(engine()) / std::minstd_rand::modulus;
    const double length = skewed ? std::min(std::pow(chance, -1 / 0.8), 1 + (end / 64)) : 1 + (99 * chance);
    offsets.push_back(static_cast<int>(std::min(offsets.back() + length, end)));
  }
  return offsets;
}

cell::cell(std::string name, preparation prepare) { cells().emplace(std::move(name), prepare); }

} // namespace survey

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    const std::regex size("[1-9][0-9]{0,2}|10[01][0-9]|102[0-4]");
    if (argc > 3 || (argc > 1 && arguments[0].starts_with('-')) || (argc == 3 && !std::regex_match(argv[2], size))) {
      throw std::runtime_error("usage: survey [PATTERN [MEBIBYTES]], with up to 1024 of those");
    }
    return survey::run(std::regex(argc > 1 ? argv[1] : ""), argc > 2 ? std::stoul(argv[2]) : survey::usual_mebibytes);
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "survey: %s\n", failure.what());
    return 1;
  }
}
