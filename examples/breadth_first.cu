// Searches a graph breadth first, with one pipeline from each frontier to the next.
#include "example.hpp"

#include <sluice/pipeline.hpp>

#include <cuda/atomic>

#include <queue>

namespace sl = sluice;

namespace {

constexpr int unreached = -1;

/// The edges from vertex v lead to `targets[offsets[v]]` up to `targets[offsets[v + 1]]`. Gives each vertex's depth.
sl::device_vector<int> search(sl::span<const int> offsets, sl::span<const int> targets, int source) {
  const std::size_t vertices = offsets.size() - 1;
  sl::device_vector<int> depths(vertices, unreached);
  sl::device_vector<int> visited(vertices, sl::uninitialized); // Frontier after frontier.
  depths[source] = 0;
  visited[0] = source;

  const auto degree = [=] SLUICE_FN(int v) { return offsets[v + 1] - offsets[v]; };
  const auto neighbour = [=] SLUICE_FN(int v, sl::index_t edge) { return targets[offsets[v] + edge]; };
  const sl::span<int> depth_of = depths;

  for (std::size_t begin = 0, end = 1, depth = 1; begin < end; ++depth) {
    // Of the edges that reach a new vertex, one wins it. That is sound because compact evaluates each element once.
    const auto claim = [=] SLUICE_FN(int v) {
      int expected = unreached;
      return cuda::atomic_ref<int, cuda::thread_scope_device>(depth_of[v])
          .compare_exchange_strong(expected, static_cast<int>(depth), cuda::memory_order_relaxed);
    };
    // expand shares out edges, not vertices, so a hub does not hold up the rest.
    const auto frontier = visited.subspan(begin, end - begin);
    begin = end;
    end += frontier | sl::views::expand(frontier | sl::transform(degree), neighbour) | sl::compact(claim) |
           sl::into(visited.subspan(end));
  }
  return depths;
}

struct graph {
  std::vector<int> offsets{0};
  std::vector<int> targets;
};

/// Most vertices have a few edges, and a few have thousands.
graph random_graph(std::size_t vertices) {
  std::mt19937 engine(1);
  graph g;
  for (const float u : example::random_floats(2, vertices, 1e-6F, 1)) {
    for (int edges = static_cast<int>(2 * std::pow(u, -0.6F)); edges > 0; --edges) {
      g.targets.push_back(static_cast<int>(engine() % vertices));
    }
    g.offsets.push_back(static_cast<int>(g.targets.size()));
  }
  return g;
}

std::vector<int> plain_search(const graph& g, int source) {
  std::vector<int> depths(g.offsets.size() - 1, unreached);
  depths[source] = 0;
  for (std::queue<int> waiting({source}); !waiting.empty(); waiting.pop()) {
    const int from = waiting.front();
    for (int edge = g.offsets[from]; edge < g.offsets[from + 1]; ++edge) {
      if (const int to = g.targets[edge]; depths[to] == unreached) {
        depths[to] = depths[from] + 1;
        waiting.push(to);
      }
    }
  }
  return depths;
}

} // namespace

int main() {
  return example::run([] {
    const graph g = random_graph(500'000);
    const sl::device_vector<int> offsets(g.offsets);
    const sl::device_vector<int> targets(g.targets);
    const std::vector<int> depths = sl::to_host(search(offsets, targets, 0));
    example::check(depths == plain_search(g, 0), "the depths");

    std::printf("%zu vertices and %zu edges; %td cannot be reached\ndepth  vertices\n", depths.size(), g.targets.size(),
                std::ranges::count(depths, unreached));
    for (int depth = 0, deepest = std::ranges::max(depths); depth <= deepest; ++depth) {
      const std::size_t count = std::ranges::count(depths, depth);
      std::printf("%5d %9zu %s\n", depth, count, std::string(count * 150 / depths.size(), '#').c_str());
    }
  });
}
