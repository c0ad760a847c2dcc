#include "harness.hpp"

#include <sluice/core/call.hpp>

#include <cuda_runtime_api.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <iomanip>
#include <map>
#include <ranges>
#include <set>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace bench {
namespace {

constexpr int warm_ups = 2;
constexpr int repeats = 15;
int wrong_results = 0;

std::map<std::string, void (*)()>& suites() {
  static std::map<std::string, void (*)()> all;
  return all;
}

std::vector<std::string>& json_rows() {
  static std::vector<std::string> rows;
  return rows;
}

/// A sluice call returns when its work is done, so every contender is timed until the host knows that.
double microseconds_for(const std::function<void()>& run) {
  static const auto [start, stop] = [] {
    std::pair<cudaEvent_t, cudaEvent_t> events;
    require(cudaEventCreate(&events.first));
    require(cudaEventCreate(&events.second));
    return events;
  }();
  require(cudaEventRecord(start));
  run();
  require(cudaStreamSynchronize(nullptr));
  require(cudaEventRecord(stop));
  require(cudaEventSynchronize(stop));
  float milliseconds = 0;
  require(cudaEventElapsedTime(&milliseconds, start, stop));
  return milliseconds * 1000.0;
}

double host_microseconds_for(const std::function<void()>& run, int calls) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < calls; ++i) {
    run();
  }
  const std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start;
  require(cudaDeviceSynchronize());
  return taken.count() / calls;
}

/// The contenders take turns, so that a drift in the GPU's clock falls on all alike.
std::vector<double> median_times(const std::vector<contender>& contenders, const comparison& work) {
  std::vector<std::vector<double>> times(contenders.size());
  for (int round = -warm_ups; round < repeats; ++round) {
    for (std::size_t c = 0; c < contenders.size(); ++c) {
      microseconds_for(work.restore);
      const double time = work.calls_on_host_clock > 0
                              ? host_microseconds_for(contenders[c].run, work.calls_on_host_clock)
                              : microseconds_for(contenders[c].run);
      if (round >= 0) {
        times[c].push_back(time);
      }
    }
  }
  std::vector<double> medians;
  for (auto& samples : times) {
    std::ranges::sort(samples);
    medians.push_back(samples[repeats / 2]);
  }
  return medians;
}

void write_json(const std::string& path) {
  std::ofstream file(path);
  file << "{\"device\": " << std::quoted(sluice::device_description()) << ", \"results\": [";
  const char* separator = "\n  ";
  for (const std::string& row : json_rows()) {
    file << std::exchange(separator, ",\n  ") << row;
  }
  file << "\n]}\n";
  if (!file.flush()) {
    throw std::runtime_error("cannot write " + path);
  }
}

void run_from_command_line(const std::vector<std::string>& arguments) {
  std::string json_path;
  std::set<std::string> chosen;
  for (auto argument = arguments.begin(); argument != arguments.end(); ++argument) {
    if (*argument == "--json" && argument + 1 != arguments.end()) {
      json_path = *++argument;
    } else if (suites().contains(*argument)) {
      chosen.insert(*argument);
    } else {
      std::string usage = "unknown argument " + *argument + "\nusage: benchmarks [--json FILE] [SUITE...]\nsuites:";
      for (const auto& [name, run] : suites()) {
        usage += " " + name;
      }
      throw std::runtime_error(usage);
    }
  }
  std::printf("%s; median of %d, in microseconds\n", sluice::device_description().c_str(), repeats);
  for (const auto& [name, run] : suites()) {
    if (chosen.empty() || chosen.contains(name)) {
      std::printf("\n%-44s %9s %7s  %s\n", name.c_str(), "sluice", "ratio", "peers");
      run();
    }
  }
  if (!json_path.empty()) {
    write_json(json_path);
  }
}

} // namespace

suite::suite(const char* name, void (*run)()) { suites()[name] = run; }

double compare(const comparison& work) {
  std::vector<contender> contenders{{"sluice", work.sluice}};
  contenders.insert(contenders.end(), work.peers.begin(), work.peers.end());
  for (const contender& each : contenders | std::views::reverse) {
    work.restore();
    microseconds_for(each.run);
  }
  if (!work.check()) {
    std::printf("%-44s WRONG RESULT\n", work.work.c_str());
    ++wrong_results;
    return NAN;
  }

  const std::vector<double> times = median_times(contenders, work);
  const double ratio = times[1] / times[0];
  std::printf("%-44s %9.1f %6.2fx ", work.work.c_str(), times[0], ratio);
  std::ostringstream json;
  json << "{\"work\": " << std::quoted(work.work) << ", \"ratio\": " << ratio << ", \"microseconds\": {";
  for (std::size_t c = 0; c < contenders.size(); ++c) {
    json << (c == 0 ? "" : ", ") << std::quoted(contenders[c].name) << ": " << times[c];
    if (c > 0) {
      std::printf(" %s %.1f", contenders[c].name.c_str(), times[c]);
    }
  }
  std::printf("\n");
  std::fflush(stdout);
  json_rows().push_back(json.str() + "}}");
  return ratio;
}

void summarise(const std::string& work, const std::vector<double>& ratios) {
  double log_sum = 0;
  for (const double ratio : ratios) {
    log_sum += std::log(ratio);
  }
  const double mean = std::exp(log_sum / static_cast<double>(ratios.size()));
  std::printf("%-44s %9s %6.2fx  geometric mean\n", work.c_str(), "", mean);
  std::ostringstream json;
  json << "{\"work\": " << std::quoted(work) << ", \"ratio\": " << mean << "}";
  json_rows().push_back(json.str());
}

} // namespace bench

int main(int argc, char** argv) {
  try {
    bench::run_from_command_line({argv + 1, argv + argc});
    return bench::wrong_results == 0 ? 0 : 1;
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "benchmarks: %s\n", failure.what());
    return 1;
  }
}
