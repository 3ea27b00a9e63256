#pragma once

// The constructs that users of oneTBB and Taskflow have. Beyond what loops.hpp asks, a Peer has:
//   histogram(bytes)                    counts each value of a byte
//   for_tiles(side, body)               calls body(top, bottom, left, right) within the border
//   walk(root, visit)                   visit(item, add) may call add(item)
//   stable_sort(vector)
//   pipeline(limit, read, parse, write) read and write are serial and in order
//   make_graph(tasks, edges, body)      returns a callable that runs body(task) for each task

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "works/loops.hpp"

namespace bench {

using byte_counts = std::array<std::uint32_t, 256>;

// Not inline, so that every runner has the same code for them.
void count_bytes(byte_counts& into, const std::uint8_t* from, const std::uint8_t* to);
void add_counts(byte_counts& into, const byte_counts& more);
void smooth_tile(const float* from, float* to, std::size_t side, std::array<std::size_t, 4> tile);

struct record {
  friend bool operator<(const record& left, const record& right) { return left.key < right.key; }

  std::uint64_t key;
  std::array<std::uint64_t, 4> fields;
};

/// No two have the same key, or else about ten have each.
std::vector<record> distinct_records(std::size_t count);
std::vector<record> tied_records(std::size_t count);

/// Lines of some 200 numbers each.
std::vector<std::string> lines_of_numbers(std::size_t count);
/// The line with each of its numbers squared.
std::string squared(const std::string& line);

using edge_list = std::vector<std::pair<std::size_t, std::size_t>>;

/// Each edge goes from a lower task to a higher one.
edge_list wide_edges(std::size_t tasks);
edge_list deep_edges(std::size_t tasks);
edge_list random_edges(std::size_t tasks);

template <class Peer>
sampler histogram(settings given) {
  std::vector<std::uint8_t> bytes(given.size);
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    bytes[index] = static_cast<std::uint8_t>(mix(index));
  }
  return timed({[peer = std::make_shared<Peer>(given.threads), bytes = std::move(bytes)] {
    return digest(peer->histogram(bytes));
  }});
}

/// The size is the grid's side.
template <class Peer>
sampler tiled_stencil(settings given) {
  const std::size_t side = given.size;
  const std::vector<double> start = random_matrix(side, 0);
  const auto grids = std::make_shared<std::array<std::vector<float>, 2>>();
  return timed({[=, peer = std::make_shared<Peer>(given.threads)] {
                  for (std::size_t step = 0; step < 10; ++step) {
                    peer->for_tiles(side, [&](auto... tile) {
                      smooth_tile((*grids)[step % 2].data(), (*grids)[1 - step % 2].data(), side,
                                  {tile...});
                    });
                  }
                  return std::uint64_t{0};
                },
                [=] {
                  for (std::vector<float>& grid : *grids) {
                    grid.assign(start.begin(), start.end());
                  }
                },
                [=] {
                  return exact_digest({grids->front().begin(), grids->front().end()});
                }});
}

/// Visits what can be reached in a graph of four random edges a node, with 50 hashes for each.
template <class Peer>
sampler graph_walk(settings given) {
  const std::size_t nodes = given.size;
  const auto marks = std::make_shared<std::vector<std::atomic<std::uint64_t>>>(nodes);
  const auto visit = [nodes, &marks = *marks](std::size_t node, const auto& add) {
    marks[node].store(mix_repeatedly(node, 50) | 1,
                      std::memory_order_relaxed);  // The join orders it.
    for (std::size_t edge = 0; edge < 4; ++edge) {
      const std::size_t next = mix(4 * node + edge) % nodes;
      if (std::uint64_t unseen = 0;
          marks[next] == 0 && marks[next].compare_exchange_strong(unseen, 1)) {
        add(next);
      }
    }
  };
  return timed({[=, peer = std::make_shared<Peer>(given.threads)] {
                  peer->walk(0, visit);
                  return std::uint64_t{0};
                },
                [=] {
                  std::fill(marks->begin(), marks->end(), 0);
                  marks->front() = 1;
                },
                [=] { return digest(*marks); }});
}

template <class Peer, bool IsStable>
sampler record_sort(settings given) {
  const auto records = std::make_shared<std::vector<record>>();
  return timed({[=, peer = std::make_shared<Peer>(given.threads)] {
                  IsStable ? peer->stable_sort(*records) : peer->sort(*records);
                  return std::uint64_t{0};
                },
                [=, unsorted = (IsStable ? tied_records : distinct_records)(given.size)] {
                  *records = unsorted;
                },
                [=] {
                  std::uint64_t hash = 0;
                  for (const record& each : *records) {
                    hash = hash * 31 + each.key + digest(each.fields);
                  }
                  return hash;
                }});
}

template <class Peer>
sampler text_pipeline(settings given) {
  const auto output = std::make_shared<std::string>();
  return timed(
      {[=, peer = std::make_shared<Peer>(given.threads), lines = lines_of_numbers(given.size)] {
         std::size_t next = 0;
         peer->pipeline(
             4 * static_cast<std::size_t>(given.threads),
             [&] { return next < lines.size() ? std::optional(lines[next++]) : std::nullopt; },
             squared, [&](const std::string& line) { *output += line; });
         return std::uint64_t{0};
       },
       [=] { output->clear(); }, [=] { return digest(*output); }});
}

/// Each task hashes what its predecessors made, 20 times. The graph is built off the clock.
template <class Peer, edge_list (*Edges)(std::size_t)>
sampler graph_runs(settings given) {
  const edge_list edges = Edges(given.size);
  const auto inputs = std::make_shared<std::vector<std::vector<std::size_t>>>(given.size);
  for (const auto& [before, after] : edges) {
    (*inputs)[after].push_back(before);
  }
  const auto values = std::make_shared<std::vector<std::uint64_t>>(given.size);
  const auto peer = std::make_shared<Peer>(given.threads);
  const auto run =
      peer->make_graph(given.size, edges, [&inputs = *inputs, &values = *values](std::size_t task) {
        std::uint64_t sum = task;
        for (const std::size_t before : inputs[task]) {
          sum += values[before];
        }
        values[task] = mix_repeatedly(sum, 20);
      });
  return timed({[peer, run, inputs] {
                  run();
                  return std::uint64_t{0};
                },
                [=] { std::fill(values->begin(), values->end(), 0); },
                [=] { return digest(*values); }});
}

template <class Peer>
void add_switching_works(catalog& works) {
  works["histogram"] = histogram<Peer>;
  works["tiled_stencil"] = tiled_stencil<Peer>;
  works["graph_walk"] = graph_walk<Peer>;
  works["stable_records"] = record_sort<Peer, true>;
  works["sort_records"] = record_sort<Peer, false>;
  works["text_pipeline"] = text_pipeline<Peer>;
}

template <class Peer>
void add_graph_works(catalog& works) {
  works["graph_wide"] = graph_runs<Peer, wide_edges>;
  works["graph_deep"] = graph_runs<Peer, deep_edges>;
  works["graph_random"] = graph_runs<Peer, random_edges>;
}

}  // namespace bench
