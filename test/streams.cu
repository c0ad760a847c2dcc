// Asynchronous calls, graphs, and where memory comes from.
#include "support/policies.hpp"
#include "support/types.hpp"

#include <sluice/sluice.hpp>

using test::back_ends;
using test::by;
using test::counting_resource;
using test::gate;
using test::is_odd;
using test::mentions;
using test::same;
using ints = sl::device_vector<int>;
namespace views = sl::views;

namespace {

struct minus_first {
  sl::span<const std::int64_t> value;
  SLUICE_FN int operator()(int v) const { return v - static_cast<int>(value[0]); }
};

/// One call of each kind of algorithm.
struct many_calls {
  ints x;
  ints offsets;
  std::vector<ints> outs;
  sl::device_vector<sl::indexed<int>> top;
  sl::device_vector<float> floats;

  explicit many_calls(std::size_t n) : x(n), offsets(3), outs(11, ints(n)), top(n), floats(n) {}

  void load(int low) {
    sl::copy(test::random_values<int>(x.size(), low, 3), x);
    sl::copy(std::vector{0, static_cast<int>(x.size()) / (low + 2), static_cast<int>(x.size())}, offsets);
    std::ranges::for_each(outs, [](ints& out) { sl::fill(out, 0); });
  }

  template <class Policy> void run(Policy policy) {
    sl::inclusive_scan(policy, x | sl::compact(is_odd{}), outs[0]);
    sl::partition(policy, x, outs[1], is_odd{});
    sl::unique(policy, x, outs[2]);
    sl::reduce_by_key(policy, x, x, outs[3], outs[4]);
    sl::per_segment(policy, offsets, sl::sum)(x, outs[5]);
    sl::histogram(policy, x, outs[6]);
    sl::per_row(policy, sl::sum)(views::as_matrix(x, 1, x.size()), outs[7]);
    sl::sort(policy, x, outs[8]);
    sl::merge(policy, outs[8].subspan(0, 2), outs[8].subspan(2), outs[9]);
    sl::find(policy, 3)(x, outs[10]);
    sl::top_k(policy, x, top, 3);
    sl::sort(policy, x, floats);
  }
};

} // namespace

BOOST_AUTO_TEST_SUITE(streams_suite)

BOOST_AUTO_TEST_CASE_TEMPLATE(counts_and_values_feed_later_calls_with_no_wait, B, back_ends) {
  const sl::stream stream;
  const auto async = by<B>(sl::async(stream));
  const ints x{1, 2, 3, 4, 5};
  ints odd(5, 1000);
  ints out(2);
  sl::device_value<std::int64_t> total;
  sl::device_value<float> written;
  const auto work = [&] {
    const auto count = sl::compact(async, x, odd, is_odd{});
    odd | views::take(count) | sl::sum(by<B>(sl::async(stream, total)));
    odd | views::take(count.view()) | sl::transform(minus_first{total.view()}) |
        sl::into(by<B>(sl::async(stream, written)), out);
  };
  work(); // Loading a kernel for the first time may wait for the whole device.
  stream.wait();
  {
    const gate closed(stream);
    work();
  }
  BOOST_TEST(total.get() == 9);
  BOOST_TEST(written.get() == 3.F); // The surplus is counted, and dropped.
  BOOST_TEST(same(out, {-8, -6}));
}

BOOST_AUTO_TEST_CASE(temporaries_and_dropped_containers_outlast_the_work) {
  const sl::stream stream;
  BOOST_TEST(sl::sum(sl::async(stream), ints(sl::async(stream), 1000, 1)).get() == 1000);
  std::vector<sl::device_value<std::int64_t>> sums;
  {
    const gate closed(stream);
    sums.push_back(sl::sum(sl::async(stream), ints(1000, 1)));
    const ints zeros(1000);
    sums.push_back(sl::sum(sl::async(stream), ints(sl::async(stream), 1000, 2)));
    const ints more_zeros(sl::async(stream), 1000, 0);
  }
  BOOST_TEST(sums[0].get() == 1000);
  BOOST_TEST(sums[1].get() == 2000);

  ints outlives_its_stream;
  sl::event made;
  {
    const sl::stream brief;
    outlives_its_stream = views::iota(0, 9) | sl::to<sl::device_vector>(sl::async(brief));
    made.record(brief);
  }
  stream.wait(made);
  BOOST_TEST(sl::sum(sl::on(stream), outlives_its_stream) == 36);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_graph_replays_on_new_data_at_every_size, B, back_ends) {
  const sl::stream stream;
  const std::size_t large = SLUICE_COMPILES_FOR_GPU == 0 || test::keep_small() ? 9000 : 4'500'000;
  for (const std::size_t n : {std::size_t{4}, std::size_t{3000}, large}) {
    BOOST_TEST_INFO_SCOPE("n = " << n);
    many_calls replayed(n);
    many_calls direct(n);
    const sl::graph graph = sl::capture(stream, [&] { replayed.run(by<B>(sl::async(stream))); });
    BOOST_TEST(sl::sum(replayed.outs[6]) == 0);
    for (const int low : {0, 1}) {
      replayed.load(low);
      direct.load(low);
      graph.launch(stream);
      direct.run(B::policy);
      stream.wait();
      BOOST_TEST((replayed.outs == direct.outs && replayed.top == direct.top && replayed.floats == direct.floats));
      BOOST_TEST(std::cmp_equal(sl::sum(replayed.outs[6]), n));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_graph_keeps_its_temporaries_and_survives_a_refusal) {
  const sl::stream stream;
  sl::pinned_vector<int> from{1, 2, 3};
  sl::pinned_vector<int> to(3);
  sl::device_value<std::int64_t> total;
  const sl::graph graph = sl::capture(stream, [&] {
    ints x(sl::async(stream), 3, 7);
    BOOST_CHECK_EXCEPTION(sl::sum(sl::on(stream), x), sl::error, mentions({"sum", "captured"}));
    BOOST_CHECK_EXCEPTION(stream.wait(), sl::error, mentions({"captured"}));
    sl::copy(sl::async(stream), x, to);
    sl::copy(sl::async(stream), from, x);
    total = sl::inner_product(sl::async(stream), x, ints{1, 10, 100});
  });
  const ints would_reuse_their_memory(3, -1);
  from[0] = 4;
  graph.launch(stream);
  BOOST_TEST(total.get() == 324);
  BOOST_TEST((to == sl::pinned_vector<int>{7, 7, 7}));
  BOOST_CHECK_EXCEPTION((void)sl::capture(sl::on(nullptr).stream, [] {}), sl::error, mentions({"default stream"}));
}

BOOST_AUTO_TEST_CASE(a_graph_takes_in_forked_streams_and_local_containers) {
  const sl::stream stream;
  const sl::stream forked;
  ints x(100, 1);
  sl::device_value<std::int64_t> total;
  const sl::graph graph = sl::capture(stream, [&] {
    ints local(100);
    forked.wait(sl::event(stream));
    sl::copy(sl::async(forked), x, local);
    stream.wait(sl::event(forked));
    sl::sum(sl::async(stream, total), local);
    BOOST_CHECK_EXCEPTION((void)total.get(), sl::error, mentions({"captured"}));
    BOOST_CHECK_EXCEPTION(sl::event(stream).wait(), sl::error, mentions({"captured"}));
  });
  const ints would_reuse_its_memory(100, -1);
  sl::fill(x, 2);
  sl::sum(sl::async(stream, total), would_reuse_its_memory);
  graph.launch(stream);
  BOOST_TEST(total.get() == 200);
  BOOST_TEST(sl::sum(would_reuse_its_memory) == -100);

  const sl::span<std::int64_t> stays_valid = total.view();
  const sl::device_value<std::int64_t> seven(7);
  total = seven;
  BOOST_TEST(same(stays_valid, {7}));
}

BOOST_AUTO_TEST_CASE(bad_input_on_the_device_is_thrown_by_the_next_wait) {
  const sl::stream stream;
  const ints x{1, 2, 3};
  ints out(3);
  sl::histogram(sl::async(stream), x, out);
  BOOST_CHECK_EXCEPTION(stream.wait(), sl::shape_error, mentions({"histogram", "key 3"}));
  sl::per_segment(sl::async(stream), ints{0, 9}, sl::sum)(x, out);
  BOOST_CHECK_EXCEPTION((void)sl::sum(sl::async(stream), x).get(), sl::shape_error,
                        mentions({"per_segment", "offset 1"}));
  BOOST_CHECK_NO_THROW(stream.wait());
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_users_resource_gives_the_memory, B, back_ends) {
  const sl::stream stream;
  counting_resource resource;
  const auto policy = by<B>(sl::on(stream).memory(resource));
  {
    ints x(policy, 1000, 1);
    BOOST_TEST(resource.live == 4000U);
    x | views::reverse | sl::into(policy, x);
    BOOST_TEST(resource.blocks.size() == 2U);
    resource.most_blocks = 0;
    BOOST_CHECK_EXCEPTION(x | views::reverse | sl::into(policy, x), sl::out_of_memory, mentions({"into", "4000"}));
  }
  BOOST_TEST(resource.live == 0U);
}

BOOST_AUTO_TEST_CASE(threads_may_share_a_stream) {
  const sl::stream shared;
  const ints x(test::scaled(100'000, 2000), 1);
  std::atomic<int> wrong = 0;
  {
    std::array<std::jthread, 4> threads;
    for (int t = 0; t < 4; ++t) {
      threads.at(t) = std::jthread([&, t] {
        const sl::stream own;
        const auto async = sl::async(t % 2 == 0 ? shared : own);
        for (int i = 0; i < (test::keep_small() ? 2 : 200); ++i) {
          ints odd(async, x.size(), sl::uninitialized);
          const auto count = sl::compact(async, x, odd, is_odd{});
          wrong += std::cmp_equal((odd | views::take(count) | sl::sum(async)).get(), x.size()) ? 0 : 1;
        }
      });
    }
  }
  BOOST_TEST(wrong.load() == 0);
}

BOOST_AUTO_TEST_CASE(events_give_the_time_between_them) {
  const sl::stream stream;
  const sl::event start(stream);
  const sl::event stop(stream);
  BOOST_TEST((stop - start).count() >= 0);
  BOOST_TEST(stop.is_done());
  BOOST_CHECK_EXCEPTION((void)(stop - sl::event()), sl::error, mentions({"never recorded"}));
}

#if SLUICE_COMPILES_FOR_GPU

BOOST_AUTO_TEST_CASE(the_users_own_capture_gets_the_l2_window_and_the_room_set_aside_stays_as_it_is) {
  const auto set_aside = [] {
    std::size_t bytes = 0;
    BOOST_REQUIRE(cudaDeviceGetLimit(&bytes, cudaLimitPersistingL2CacheSize) == cudaSuccess);
    return bytes;
  };
  const std::size_t before = set_aside();
  const ints table(1 << 20, 1);
  sl::device_value<std::int64_t> total;
  BOOST_TEST(sl::sum(sl::on(nullptr).persist(table), table) == 1 << 20);
  BOOST_TEST(set_aside() == before);

  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  BOOST_REQUIRE(cudaStreamCreate(&stream) == cudaSuccess);
  BOOST_REQUIRE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
  sl::sum(sl::async(stream, total).persist(table), table);
  BOOST_CHECK_THROW(sl::sum(table), sl::error); // The default stream waits for this one.
  BOOST_REQUIRE(cudaStreamEndCapture(stream, &graph) == cudaSuccess);

  cudaGraphNode_t node = nullptr;
  std::size_t nodes = 1;
  cudaKernelNodeAttrValue attribute{};
  int most_room = 0;
  BOOST_REQUIRE(cudaDeviceGetAttribute(&most_room, cudaDevAttrMaxPersistingL2CacheSize, 0) == cudaSuccess);
  BOOST_REQUIRE(cudaGraphGetNodes(graph, &node, &nodes) == cudaSuccess);
  BOOST_REQUIRE(cudaGraphKernelNodeGetAttribute(node, cudaKernelNodeAttributeAccessPolicyWindow, &attribute) ==
                cudaSuccess);
  BOOST_TEST(attribute.accessPolicyWindow.num_bytes == (most_room > 0 ? table.size() * sizeof(int) : 0));

  cudaGraphExec_t executable = nullptr;
  BOOST_REQUIRE(cudaGraphInstantiate(&executable, graph) == cudaSuccess);
  BOOST_REQUIRE(cudaGraphLaunch(executable, stream) == cudaSuccess);
  sl::wait(stream);
  BOOST_TEST(total.get() == 1 << 20);
  BOOST_REQUIRE(cudaGraphExecDestroy(executable) == cudaSuccess && cudaGraphDestroy(graph) == cudaSuccess);
  BOOST_TEST(set_aside() == before);
  BOOST_REQUIRE(cudaStreamDestroy(stream) == cudaSuccess);
}

#endif

BOOST_AUTO_TEST_SUITE_END()
