// `across` on however many ranks mpirun starts. Every rank knows the whole input, and checks its own results.
#define BOOST_TEST_ALTERNATIVE_INIT_API
#include "../support/types.hpp"
#include "shards.hpp"

#include <sluice/algorithms/compact.hpp>
#include <sluice/algorithms/find.hpp>
#include <sluice/algorithms/min_max.hpp>
#include <sluice/algorithms/transform.hpp>
#include <sluice/mpi.hpp>

#include <bit>
#include <iostream>

using namespace test;

namespace {

// Inputs are const and of few types, because each new one compiles every kernel again.
using ints = const sl::device_vector<int>;
using floats = const sl::device_vector<float>;

std::vector<int> some_ints(std::size_t size) { return random_values<int>(size); }

/// Few distinct numbers, both zeros, and NaNs that differ in their bits.
std::vector<float> awkward_floats(std::size_t size) {
  std::vector<float> values = random_values<float>(size, -9, 9);
  for (std::size_t i = 0; i < size; ++i) {
    values[i] = values[i] == 1 ? -0.0F : values[i];
    values[i] = i % 400 == 30 ? std::bit_cast<float>(static_cast<std::uint32_t>(0x7FC00000 + i)) : values[i];
  }
  return values;
}

std::vector<affine> some_maps(std::size_t size) {
  std::vector<affine> maps;
  std::ranges::transform(some_ints(size), std::back_inserter(maps), to_affine{});
  return maps;
}

/// Keys from 0 to `greatest` in `x`, each with its index in `y`.
std::vector<triple> keyed_triples(std::size_t size, int greatest) {
  std::vector<triple> values;
  for (const int key : random_values<int>(size, 0, greatest)) {
    values.push_back({key, static_cast<int>(values.size()), -key});
  }
  return values;
}

struct by_x {
  bool descends = false;
  SLUICE_FN bool operator()(const triple& a, const triple& b) const { return descends ? a.x > b.x : a.x < b.x; }
};

std::vector<triple> sorted_by_x(std::vector<triple> values) {
  std::ranges::stable_sort(values, by_x{});
  return values;
}

std::vector<int> those_below(int limit, std::vector<int> values) {
  std::erase_if(values, [&](int v) { return v >= limit; });
  return values;
}

template <class T> bool same_bits(const sl::indexed<T>& a, const sl::indexed<T>& b) {
  return a.index == b.index && same_bytes<T>({a.value}, {b.value});
}

/// Counts its calls, and in the host build may throw.
struct watched_copy {
  unsigned* calls;
  int forbidden = -1;

  SLUICE_FN int operator()(int v) const {
#if !SLUICE_HAS_KERNELS
    if (v == forbidden) {
      throw std::domain_error("a forbidden value");
    }
#endif
    count_call(calls);
    return v;
  }
};

/// What this rank has passed to MPI_Sendrecv.
struct {
  std::size_t bytes = 0;
  int longest = 0;
  std::vector<const void*> destinations;
} sent;

} // namespace

// MPI's profiling interface lets a program stand in front of any call.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int MPI_Sendrecv(const void* from, int count, MPI_Datatype type, int to_rank, int tag, void* to, int room,
                 MPI_Datatype room_type, int from_rank, int wanted_tag, MPI_Comm comm, MPI_Status* status) {
  sent.bytes += count;
  sent.longest = std::max(sent.longest, count);
  if (room > 0) {
    sent.destinations.push_back(to);
  }
  return PMPI_Sendrecv(from, count, type, to_rank, tag, to, room, room_type, from_rank, wanted_tag, comm, status);
}

BOOST_AUTO_TEST_SUITE(results)

BOOST_AUTO_TEST_CASE(every_form_gives_the_same) {
  ints shard{my_rank(), 1};
  const std::int64_t expected = rank_count() * (rank_count() + 1) / 2;
  const sl::stream stream;
  BOOST_TEST((shard | sl::across(world(), sl::sum)) == expected);
  BOOST_TEST(sl::across(shard, world(), sl::sum) == expected);
  BOOST_TEST(sl::across(sl::on(stream), shard, world(), sl::sum) == expected);
  BOOST_TEST((shard | sl::across(sl::on(stream), world(), sl::sum)) == expected);
  BOOST_TEST(sl::across(world(), sl::sum)(sl::on(stream), shard) == expected);
  sl::device_vector<std::int64_t> out{-1, -1};
  BOOST_TEST(sl::across(shard, out, world(), sl::sum) == 1U);
  BOOST_TEST(same(out, {expected, -1}));
}

BOOST_AUTO_TEST_CASE(reductions_keep_rank_order_and_use_init_once) {
  for_each_layout(some_maps, [](const std::vector<affine>& whole, part mine) {
    const sl::device_vector<affine> shard(mine.of(whole));
    const affine init{5, 9};
    BOOST_TEST(((shard | sl::across(world(), sl::reduce(init, then{}))) ==
                std::accumulate(whole.begin(), whole.end(), init, then{})));
  });
}

BOOST_AUTO_TEST_CASE(a_float_sum_has_the_same_bits_on_every_rank_and_every_time) {
  floats shard(1'000 + (my_rank() * 777), 0.1F / static_cast<float>(my_rank() + 1));
  double expected = 0;
  for (int rank = 0; rank < rank_count(); ++rank) {
    expected += (1'000 + (rank * 777)) * 0.1 / (rank + 1);
  }
  float firsts = shard | sl::across(world(), sl::sum);
  MPI_Bcast(&firsts, 1, MPI_FLOAT, 0, world());
  BOOST_TEST(std::abs(firsts - expected) < expected * 1e-5);
  for (int repeat = 0; repeat < 5; ++repeat) {
    BOOST_TEST(same_bytes<float>({shard | sl::across(world(), sl::sum)}, {firsts}));
  }
}

BOOST_AUTO_TEST_CASE(indices_count_from_the_start_of_the_whole) {
  for_each_layout(awkward_floats, [](const std::vector<float>& whole, part mine) {
    floats shard(mine.of(whole));
    floats all(whole);
    BOOST_TEST(same_bits(shard | sl::across(world(), sl::argmax), sl::argmax(all)));
    for (const int k : {0, 1, 20, 3'000, 6'000}) {
      const auto found = sl::to_host(shard | sl::across(world(), sl::top_k(k)));
      BOOST_TEST(std::ranges::equal(found, sl::to_host(sl::top_k(all, k)), same_bits<float>), "the top " << k);
    }
  });
  for_each_layout(some_ints, [](const std::vector<int>& whole, part mine) {
    ints shard(mine.of(whole));
    for (const int wanted : {whole.empty() ? 0 : whole.back(), -1}) {
      const auto at = std::ranges::find(whole, wanted);
      BOOST_TEST((shard | sl::across(world(), sl::find(wanted))) == (at == whole.end() ? -1 : at - whole.begin()));
    }
  });
}

BOOST_AUTO_TEST_CASE(a_filter_goes_before_or_within_and_indices_count_survivors) {
  for_each_layout(some_ints, [](const std::vector<int>& whole, part mine) {
    ints shard(mine.of(whole));
    for (const int limit : {0, 2, 60}) {
      const std::vector<int> kept = those_below(limit, whole);
      const auto keep = sl::compact(below{limit});
      const std::int64_t total = std::accumulate(kept.begin(), kept.end(), std::int64_t{0});
      BOOST_TEST((shard | keep | sl::across(world(), sl::sum)) == total);
      BOOST_TEST((shard | sl::across(world(), keep | sl::sum)) == total);
      BOOST_TEST((shard | keep | sl::across(world(), sl::argmin)).index ==
                 (kept.empty() ? -1 : std::ranges::min_element(kept) - kept.begin()));

      const part survivors{those_below(limit, part{0, mine.first}.of(whole)).size(),
                           those_below(limit, mine.of(whole)).size()};
      BOOST_TEST(sl::global_offset(world(), survivors.size) == survivors.first);
      std::vector<std::int64_t> sums(kept.size());
      std::exclusive_scan(kept.begin(), kept.end(), sums.begin(), std::int64_t{0});
      BOOST_TEST(same(shard | keep | sl::across(world(), sl::exclusive_scan), survivors.of(sums)));
    }
  });
}

BOOST_AUTO_TEST_CASE(top_k_and_sort_take_a_filter) {
  for_each_layout(awkward_floats, [](const std::vector<float>& whole, part mine) {
    std::vector<float> numbers = whole;
    std::ranges::replace_if(numbers, [](float v) { return std::isnan(v); }, 5.0F);
    floats shard(mine.of(numbers));
    std::erase_if(numbers, [](float v) { return v >= 3; });
    floats kept(numbers);
    const auto survivors = shard | sl::compact(below{3});
    BOOST_TEST(same(survivors | sl::across(world(), sl::top_k(9)), sl::to_host(sl::top_k(kept, 9))));
    std::ranges::stable_sort(numbers);
    BOOST_TEST(
        same_bytes(sl::to_host(survivors | sl::across(world(), sl::sort)), even_part(numbers.size()).of(numbers)));
  });
}

BOOST_AUTO_TEST_CASE(scans_keep_rank_order_and_work_in_place) {
  for_each_layout(some_maps, [](const std::vector<affine>& whole, part mine) {
    const sl::device_vector<affine> shard(mine.of(whole));
    std::vector<affine> expected(whole.size());
    std::inclusive_scan(whole.begin(), whole.end(), expected.begin(), then{});
    BOOST_TEST(same(shard | sl::across(world(), sl::inclusive_scan(then{})), mine.of(expected)));

    const affine init{5, 9};
    std::inclusive_scan(whole.begin(), whole.end(), expected.begin(), then{}, init);
    sl::device_vector<affine> both = shard;
    BOOST_TEST(sl::across(world(), sl::inclusive_scan(then{}, init))(std::as_const(both), both) == mine.size);
    BOOST_TEST(same(both, mine.of(expected)));
  });
}

BOOST_AUTO_TEST_CASE(steps_that_run_compose_and_each_element_is_evaluated_once) {
  const std::vector<int> whole = some_ints(1'000);
  const part mine = even_part(whole.size());
  ints shard(mine.of(whole));
  sl::device_vector<unsigned> calls{0};
  std::vector<std::int64_t> sums(whole.size());
  std::exclusive_scan(whole.begin(), whole.end(), sums.begin(), std::int64_t{0});
  const auto steps = sl::transform(watched_copy{calls.data()}) | sl::exclusive_scan | sl::sum;
  BOOST_TEST((shard | sl::across(world(), steps)) == std::accumulate(sums.begin(), sums.end(), std::int64_t{0}));
  BOOST_TEST(same(calls, {static_cast<unsigned>(mine.size)}));
}

BOOST_AUTO_TEST_CASE(a_chain_gives_what_it_gives_on_the_whole) {
  const std::vector<int> whole = some_ints(1'000);
  const part mine = even_part(whole.size());
  ints shard(mine.of(whole));
  const auto across = [&](const auto& steps) { return shard | sl::across(world(), steps); };
  BOOST_TEST(across(sl::sum | sl::transform(twice{})) == 2 * std::accumulate(whole.begin(), whole.end(), 0));
  BOOST_TEST(across(sl::histogram(101) | sl::sum) == whole.size()); // Each rank has all the counts, once.

  std::vector<int> sorted = whole;
  std::ranges::sort(sorted);
  std::partial_sum(sorted.begin(), sorted.end(), sorted.begin());
  std::ranges::transform(sorted, sorted.begin(), twice{});
  BOOST_TEST(same(across(sl::sort | sl::inclusive_scan | sl::transform(twice{})), mine.of(sorted)));

  ints wide{300 - (301 * (my_rank() % 2)), 2};
  sl::device_vector<std::uint8_t> narrow(2);
  sl::across(world(), sl::sort)(wide, narrow);
  BOOST_TEST((!is_last_rank() || narrow[1].get() == 44));
}

BOOST_AUTO_TEST_CASE(histograms_add_up) {
  const configured_comm staged(true, 200);
  for_each_layout(some_ints, [&](const std::vector<int>& whole, part mine) {
    ints shard(mine.of(whole));
    std::vector<std::size_t> counts(101);
    std::vector<std::size_t> tens(3);
    for (const int v : whole) {
      ++counts[v];
      if (v >= 20 && v < 50) {
        ++tens[(v - 20) / 10];
      }
    }
    BOOST_TEST(same(shard | sl::across(world(), sl::histogram(101)), counts));
    BOOST_TEST(same(shard | sl::across(world(), sl::histogram(3, 20, 50)), tens));
    sl::device_vector<std::size_t> out(101, 7);
    BOOST_TEST(sl::across(shard, out, staged, sl::histogram) == 101U);
    BOOST_TEST(same(out, counts));
  });
}

BOOST_AUTO_TEST_CASE(columns_run_through_all_the_shards) {
  constexpr std::size_t cols = 5;
  const configured_comm staged(true, 24);
  const auto make = [](std::size_t rows) { return awkward_floats(rows * cols); };
  for_each_layout(make, [&](const std::vector<float>& whole, part mine) {
    const sl::device_matrix<float> shard(mine.size, cols, part{mine.first * cols, mine.size * cols}.of(whole));
    const sl::device_matrix<float> all(whole.size() / cols, cols, whole);
    const auto expected = sl::to_host(all | sl::per_col(sl::argmax));
    for (MPI_Comm comm : {world(), static_cast<MPI_Comm>(staged)}) {
      const auto found = sl::to_host(shard | sl::across(comm, sl::per_col(sl::argmax)));
      BOOST_TEST(std::ranges::equal(found, expected, same_bits<float>));
    }
  });
}

BOOST_AUTO_TEST_CASE(sort_puts_nans_last_and_keeps_the_order_of_zeros) {
  for_each_layout(awkward_floats, [](std::vector<float> whole, part mine) {
    sl::device_vector<float> shard(mine.of(whole));
    shard | sl::across(world(), sl::sort);
    std::ranges::stable_sort(whole, [](float a, float b) { return !std::isnan(a) && (std::isnan(b) || a < b); });
    BOOST_TEST(same_bytes(sl::to_host(shard), mine.of(whole)));
  });
}

BOOST_AUTO_TEST_CASE(sort_is_stable_and_balanced_however_keys_repeat) {
  for (const int greatest : {0, 1, 1'000'000}) {
    const auto make = [&](std::size_t size) { return keyed_triples(size, greatest); };
    for_each_layout(make, [](const std::vector<triple>& whole, part mine) {
      const std::vector<triple> expected = sorted_by_x(whole);
      const sl::device_vector<triple> shard(mine.of(whole));
      const auto sort = sl::across(world(), sl::sort(by_x{}));
      BOOST_TEST(same(sort(shard), even_part(whole.size()).of(expected)));
      sl::device_vector<triple> out(mine.size);
      BOOST_TEST(sort(shard, out) == mine.size);
      BOOST_TEST(same(out, mine.of(expected)));
    });
  }
}

BOOST_AUTO_TEST_CASE(a_communicator_of_some_ranks_has_its_own_order) {
  MPI_Comm alike = MPI_COMM_NULL;
  MPI_Comm_split(world(), my_rank() % 2, -my_rank(), &alike);
  std::int64_t later_ranks = 0;
  for (int rank = my_rank() + 2; rank < rank_count(); rank += 2) {
    later_ranks += rank;
  }
  ints shard{my_rank()};
  BOOST_TEST(same(shard | sl::across(alike, sl::exclusive_scan), {later_ranks}));
  MPI_Comm_free(&alike);
}

BOOST_AUTO_TEST_CASE(ranks_take_the_gpus_in_turn) {
#ifdef SLUICE_HOST
  BOOST_TEST(sl::pick_gpu(world()) == -1);
#else
  int gpus = 0;
  int current = -1;
  cudaGetDeviceCount(&gpus);
  BOOST_TEST(sl::pick_gpu(world()) == my_rank() % gpus);
  cudaGetDevice(&current);
  BOOST_TEST(current == my_rank() % gpus);
#endif
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(messages, *boost::unit_test::precondition(on_many_ranks))

BOOST_AUTO_TEST_CASE(device_memory_goes_in_chunks_and_when_staged_is_never_given_to_mpi) {
  constexpr int size = 1'000;
  for (const bool stages : {true, false}) {
    if (on_gpu && !stages) { // That is for an MPI that says it can, and then the other tests do it.
      continue;
    }
    const configured_comm comm(stages, 100 + (50 * my_rank())); // The least holds, in whole words.
    const int next = (my_rank() + 1) % rank_count();
    sl::device_vector<triple> shard(size, {next, my_rank(), 0});
    limited_memory memory;
    sent = {};
    shard | sl::across(sl::on(nullptr).memory(memory), comm, sl::sort(by_x{}));
    BOOST_TEST(same(shard, std::vector<triple>(size, {my_rank(), (my_rank() + rank_count() - 1) % rank_count(), 0})));
    BOOST_TEST(sent.bytes == size * sizeof(triple));
    BOOST_TEST(sent.longest == 96);
    BOOST_TEST(std::ranges::all_of(sent.destinations, [&](const void* to) { return memory.holds(to) != stages; }));
  }
}

BOOST_AUTO_TEST_CASE(the_users_own_messages_are_left_alone) {
  const configured_comm comm(true, 1'000);
  const int next = (my_rank() + 1) % rank_count();
  const std::vector<triple> whole = keyed_triples(300, 99);
  const part mine = even_part(whole.size());
  const sl::device_vector<triple> shard(mine.of(whole));
  for (const bool receives_first : {true, false}) { // One half of a message is pending throughout the sort.
    const int letter = 7;
    int received = 0;
    std::array<MPI_Request, 2> requests{};
    const auto post = [&](bool receives) {
      receives ? MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &requests.front())
               : MPI_Isend(&letter, 1, MPI_INT, next, 0, comm, &requests.back());
    };
    post(receives_first);
    BOOST_TEST(same(shard | sl::across(comm, sl::sort(by_x{})), mine.of(sorted_by_x(whole))));
    post(!receives_first);
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
    BOOST_TEST(received == letter);
  }
}

// It takes 7 GB a rank. docs/mpi.md says how to run it.
BOOST_AUTO_TEST_CASE(over_two_gibibytes, *boost::unit_test::disabled()) {
  constexpr std::size_t bytes = (std::size_t{1} << 31U) + 1'000;
  const configured_comm staged(true, 1 << 26);
  for (MPI_Comm comm : {world(), static_cast<MPI_Comm>(staged)}) {
    {
      constexpr std::size_t bins = bytes / sizeof(std::size_t);
      ints keys{0, static_cast<int>(bins) - 1};
      const auto counts = keys | sl::across(comm, sl::histogram(bins));
      BOOST_TEST(counts.front() == static_cast<std::size_t>(rank_count()));
      BOOST_TEST(counts.back() == static_cast<std::size_t>(rank_count()));
    }
    std::vector<triple> values(bytes / sizeof(triple));
    std::ranges::generate(values, [i = 0]() mutable { return triple{(my_rank() + 1) % rank_count(), i++, 0}; });
    sl::device_vector<triple> shard(std::exchange(values, {}));
    sent = {};
    shard | sl::across(comm, sl::sort(by_x{}));
    BOOST_TEST(sent.bytes == shard.size() * sizeof(triple));
    values = sl::to_host(shard);
    int i = 0;
    BOOST_TEST(std::ranges::all_of(values, [&, rank = my_rank()](triple v) { return v == triple{rank, i++, 0}; }));
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(failures)

BOOST_AUTO_TEST_CASE(running_out_of_memory_at_any_point_reaches_all, *boost::unit_test::precondition(on_many_ranks)) {
  ints keys(some_ints(600));
  floats numbers(awkward_floats(600));
  const sl::device_matrix<float> matrix(200, 3, awkward_floats(600));
  const auto keep = sl::compact(below{50});
  exhaust_memory("sum", [&](memory_policy p) { keys | sl::across(p, world(), sl::sum); });
  exhaust_memory("argmin", [&](memory_policy p) { keys | keep | sl::across(p, world(), sl::argmin); });
  exhaust_memory("scan", [&](memory_policy p) { keys | keep | sl::across(p, world(), sl::exclusive_scan); });
  exhaust_memory("top_k", [&](memory_policy p) { numbers | sl::across(p, world(), sl::top_k(5)); });
  exhaust_memory("histogram", [&](memory_policy p) { keys | sl::across(p, world(), sl::histogram(101)); });
  exhaust_memory("per_col", [&](memory_policy p) { matrix | sl::across(p, world(), sl::per_col(sl::argmax)); });

  const std::vector<triple> whole = keyed_triples(600, 99);
  const part mine = even_part(whole.size());
  exhaust_memory("sort", [&](memory_policy p) {
    sl::device_vector<triple> shard(mine.of(whole));
    try {
      shard | sl::across(p, world(), sl::sort(by_x{}));
    } catch (const sl::out_of_memory&) {
      BOOST_TEST(same(sorted_by_x(sl::to_host(shard)), sorted_by_x(mine.of(whole)))); // No element is lost.
      throw;
    }
    BOOST_TEST(same(shard, mine.of(sorted_by_x(whole))));
  });
}

BOOST_AUTO_TEST_CASE(bad_input_on_one_rank_reaches_all) {
  for (int culprit = 0; culprit < rank_count(); ++culprit) {
    const bool is_me = my_rank() == culprit;
    ints keys{1, is_me ? 9 : 2};
    BOOST_CHECK_EXCEPTION(keys | sl::across(world(), sl::histogram(3)), sl::shape_error, blames(culprit, "key 9"));
    sl::device_vector<std::int64_t> out(is_me ? 0 : 1);
    BOOST_CHECK_EXCEPTION(sl::across(keys, out, world(), sl::sum), sl::shape_error, blames(culprit, "holds 0"));

#if !SLUICE_HAS_KERNELS
    sl::device_vector<unsigned> calls{0};
    const auto steps = sl::transform(watched_copy{calls.data(), 9}) | sl::exclusive_scan;
    if (is_me) {
      BOOST_CHECK_THROW(keys | sl::across(world(), steps), std::domain_error);
    } else {
      BOOST_CHECK_EXCEPTION(keys | sl::across(world(), steps), sl::error, blames(culprit, "a forbidden value"));
    }
#endif
  }
}

BOOST_AUTO_TEST_CASE(a_call_that_cannot_start_on_one_rank_reaches_all) {
  ints keys{1, 2};
  const sl::stream stream;
  const auto add_up = [&] {
    BOOST_CHECK_EXCEPTION(keys | sl::across(sl::on(stream), world(), sl::sum), sl::error, blames(0, "captur"));
  };
  if (my_rank() == 0) {
    const sl::graph unused = sl::capture(stream, add_up);
  } else {
    add_up();
  }
  BOOST_CHECK_EXCEPTION(keys | sl::across(MPI_COMM_NULL, sl::sum), sl::error, mentions({"MPI_COMM_NULL"}));
}

BOOST_AUTO_TEST_CASE(a_copy_that_fails_between_two_chunks_reaches_all, *boost::unit_test::precondition(on_many_ranks)) {
  const configured_comm comm(true, 16);
  std::array<std::size_t, 8> counts{};
  int copies = 0;
  const auto copy = [&](void* to, const void* from, std::size_t bytes) {
    if (is_last_rank() && ++copies == 3) {
      throw sl::cuda_error("the copy failed", 700);
    }
    std::memcpy(to, from, bytes);
  };
  bool went_on = false;
  const auto add_up = [&](sl::mpi_detail::team& ranks) {
    ranks.add_up({true, copy, sl::detail::allocate_pinned, sl::detail::free_pinned}, counts.data(), counts.size());
    went_on = true;
  };
  BOOST_CHECK_EXCEPTION(sl::mpi_detail::as_team(comm, "test", add_up), sl::cuda_error, [](const sl::cuda_error& e) {
    return e.code() == 700 && blames(rank_count() - 1, "the copy failed")(e);
  });
  BOOST_TEST(!went_on);
}

BOOST_AUTO_TEST_CASE(ranks_that_differ_are_told_how, *boost::unit_test::precondition(on_many_ranks)) {
  const bool odd_one = is_last_rank();
  const auto differ = [](const std::string& first, const std::string& last) {
    return mentions({"rank 0 calls " + first, "but rank " + std::to_string(rank_count() - 1) + " " + last});
  };
  ints keys{1, 2};
  floats numbers{1, 2};
  const auto sum = sl::across(world(), sl::sum);
  BOOST_CHECK_EXCEPTION(numbers | sl::across(world(), sl::top_k(odd_one ? 2 : 1)), sl::shape_error,
                        differ("top_k(1) of 4-byte floats", "calls top_k(2)"));
  BOOST_CHECK_EXCEPTION(keys | sl::across(world(), sl::histogram(3, 0, odd_one ? 2.5 : 2)), sl::shape_error,
                        differ("histogram(3, 0, 2)", "calls histogram(3, 0, 2.5)"));
  sl::device_vector<std::size_t> out(odd_one ? 4 : 3);
  BOOST_CHECK_EXCEPTION(sl::across(keys, out, world(), sl::histogram), sl::shape_error,
                        differ("histogram", "sends 32"));
  BOOST_CHECK_EXCEPTION(odd_one ? void(sum(numbers)) : void(sum(keys)), sl::shape_error,
                        differ("sum() of 4-byte integers", "calls sum() of 4-byte floats"));
  BOOST_CHECK_EXCEPTION(odd_one ? void(sl::global_offset(world(), 1)) : void(sum(keys)), sl::shape_error,
                        differ("sum", "calls global_offset"));
  const sl::device_matrix<float> matrix(1, odd_one ? 3 : 2);
  BOOST_CHECK_EXCEPTION(matrix | sl::across(world(), sl::per_col(sl::argmax)), sl::shape_error,
                        mentions({"in 2 columns", "in 3 columns"}));
  BOOST_CHECK_EXCEPTION(void(sl::global_offset(world(), INT64_MAX)), sl::shape_error, mentions({"more elements"}));
  BOOST_TEST(sum(keys) == 3 * rank_count());
}

BOOST_AUTO_TEST_CASE(a_sort_by_no_one_order_ends_and_loses_nothing, *boost::unit_test::precondition(on_many_ranks)) {
  const std::vector<triple> whole = keyed_triples(3'000, 500);
  sl::device_vector<triple> shard(even_part(whole.size()).of(whole));
  try {
    shard | sl::across(world(), sl::sort(by_x{is_last_rank()}));
  } catch (const sl::error& failure) {
    BOOST_TEST(mentions({"no strict weak order"})(failure));
  }
  std::vector<int> seen(whole.size());
  std::ranges::for_each(sl::to_host(shard), [&](triple v) { ++seen[v.y]; });
  MPI_Allreduce(MPI_IN_PLACE, seen.data(), static_cast<int>(seen.size()), MPI_INT, MPI_SUM, world());
  BOOST_TEST(same(seen, std::vector<int>(whole.size(), 1)));
}

BOOST_AUTO_TEST_CASE(together_covers_what_a_rank_does_between_calls) {
  ints keys{1, 2};
  const auto sum = sl::across(world(), sl::sum);
  for (const int failing_step : {0, 1, 2}) {
    const auto work = [&] {
      for (int step = 0; step < 3; ++step) {
        if (is_last_rank() && step == failing_step) {
          throw sl::error("cannot read a file");
        }
        try {
          BOOST_TEST((step == 2 || sum(keys) == 3 * rank_count()));
        } catch (const sl::error&) { // Going on must not wait for the rank that has left.
          BOOST_TEST(step >= failing_step);
        }
      }
    };
    BOOST_CHECK_EXCEPTION(sl::together(world(), work), sl::error, blames(rank_count() - 1, "cannot read a file"));
  }
  const auto recovers = [&] {
    BOOST_CHECK_THROW(keys | sl::across(world(), sl::histogram(2)), sl::shape_error);
    return sum(keys);
  };
  BOOST_TEST(sl::together(world(), recovers) == 3 * rank_count());
}

BOOST_AUTO_TEST_SUITE_END()

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided); // The CPU build and CUDA both start threads.
  int status = SLUICE_SKIP_CODE;
  try {
    sl::pick_gpu(world());
    std::cout << "rank " << my_rank() << " runs on the " << sl::device_description() << '\n';
    status = boost::unit_test::unit_test_main([] { return true; }, argc, argv);
  } catch (const sl::cuda_error& no_gpu) {
    std::cout << "skipped: " << no_gpu.what() << '\n';
  }
  MPI_Finalize();
  return status;
}
