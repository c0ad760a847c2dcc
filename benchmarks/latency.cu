// Short calls, asynchronous calls, and a table kept in the L2 cache.
#include "data.hpp"

#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>

namespace bench {
namespace {

constexpr int calls = 100;

struct below_half {
  SLUICE_FN bool operator()(float v) const { return v < 0.5F; }
};

struct index_below {
  unsigned limit;
  SLUICE_FN int operator()(unsigned random) const { return static_cast<int>(random % limit); }
};

__global__ void empty_kernel() {}

void until_the_host_knows(std::size_t n) {
  const auto x = random_vector<float>(n);
  const float* first = x.data();
  sl::device_vector<float> out(n);
  double ours = 0;
  double theirs = 0;
  const auto row = [&](const std::string& work, auto our_call, auto their_call) {
    compare({work + " of " + std::to_string(n),
             [&] { ours = static_cast<double>(our_call()); },
             {{"Thrust", [&] { theirs = static_cast<double>(their_call()); }}},
             [&] { return close(ours, theirs); },
             [] {},
             calls});
  };
  row("sum", [&] { return sl::sum(x); }, [&] { return thrust::reduce(cached(), first, first + n); });
  row(
      "count_if", [&] { return sl::count_if(x, below_half{}); },
      [&] { return thrust::count_if(cached(), first, first + n, below_half{}); });
  row(
      "compact", [&] { return sl::compact(x, out, below_half{}); },
      [&] { return thrust::copy_if(cached(), first, first + n, out.data(), below_half{}) - out.data(); });
}

void until_the_call_returns() {
  const sl::stream stream;
  const sl::device_vector<float> x(100'000, 0.25F);
  sl::device_vector<float> out(x.size());
  sl::device_value<float> sum;
  sl::device_value<std::size_t> count;
  const contender bare{"a bare launch", [&] { empty_kernel<<<1, 32, 0, stream.get()>>>(); }};
  const auto row = [&](const std::string& work, const std::function<void()>& call, const std::function<bool()>& check) {
    compare({"host time of async " + work, call, {bare}, [&] { return stream.wait(), check(); }, [] {}, calls});
  };
  row(
      "transform", [&] { sl::transform(sl::async(stream), x, x, out, std::plus<>{}); },
      [&] { return out.back() == 0.5F; });
  row("sum into a result", [&] { sl::sum(sl::async(stream, sum), x); }, [&] { return sum.get() == 25'000; });
  row("sum", [&] { sum = sl::sum(sl::async(stream), x); }, [&] { return sum.get() == 25'000; });
  row(
      "compact into a result", [&] { sl::compact(sl::async(stream, count), x, out, below_half{}); },
      [&] { return count.get() == x.size(); });
}

/// A gigabyte streams past the table in each launch.
void gather_from_a_hot_table(unsigned megabytes) {
  const sl::stream stream;
  const auto table = random_vector<float>(std::size_t{megabytes} << 18U);
  const auto indices = random_vector<unsigned>(gibibyte / 8) | sl::transform(index_below{megabytes << 18U}) |
                       sl::to<sl::device_vector>();
  sl::device_vector<float> ours(indices.size());
  sl::device_vector<float> theirs(indices.size());
  const auto gather = [&](auto policy, auto& out) { table | sl::views::gather(indices) | sl::into(policy, out); };
  compare({"gather from " + std::to_string(megabytes) + " MiB that persist",
           [&] { gather(sl::on(stream).persist(table), ours); },
           {{"without", [&] { gather(sl::on(stream), theirs); }}},
           [&] { return agree(ours.data(), theirs.data(), ours.size()); }});
}

/// Short gathers by turns with writes that would sweep the table out of the cache.
void gather_between_writes(unsigned megabytes) {
  const sl::stream stream;
  const auto table = random_vector<float>(std::size_t{megabytes} << 18U);
  const auto indices = random_vector<unsigned>(table.size() / 4) | sl::transform(index_below{megabytes << 18U}) |
                       sl::to<sl::device_vector>();
  sl::device_vector<float> sweep(std::size_t{16} << 20U);
  sl::device_vector<float> ours(indices.size());
  sl::device_vector<float> theirs(indices.size());
  const auto rounds = [&](auto policy, auto& out) {
    for (int round = 0; round < 100; ++round) {
      table | sl::views::gather(indices) | sl::into(policy, out);
      sl::fill(sl::async(stream), sweep, 1.F);
    }
    stream.wait();
  };
  compare({"gathers between writes, " + std::to_string(megabytes) + " MiB",
           [&] { rounds(sl::async(stream).persist(table), ours); },
           {{"without", [&] { rounds(sl::async(stream), theirs); }}},
           [&] { return agree(ours.data(), theirs.data(), ours.size()); }});
}

const suite latency("latency", [] {
  // While this lives, the driver keeps the page from which Thrust's scratch comes, and Thrust is three times as fast.
  const thrust::device_vector<char> keeps_a_page(1);
  for (const std::size_t n : {1000, 65'536, 1'000'000}) {
    until_the_host_knows(n);
  }
  until_the_call_returns();
  for (const unsigned megabytes : {4, 16, 32, 64}) {
    gather_from_a_hot_table(megabytes);
    gather_between_writes(megabytes);
  }
});

} // namespace
} // namespace bench
