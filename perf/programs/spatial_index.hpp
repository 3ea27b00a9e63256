#pragma once

// Builds a k-d tree over points in space, with a fork at every node. The size is the number of
// points. A Peer has the enter and the add_both of works/fork_join.hpp.

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "harness/harness.hpp"

namespace bench {

using point = std::array<double, 3>;

/// A box around some points. Unless it is a leaf, its children each have half of them.
struct index_node {
  explicit index_node(std::span<point> enclosed);

  /// Puts the points that are lowest along the box's longest side in the first half.
  void partition();

  /// A hash of every box at or below this one.
  [[nodiscard]] std::uint64_t digest() const;

  std::span<point> points;
  point low{};
  point high{};
  std::array<std::unique_ptr<index_node>, 2> children;
};

/// Points in clusters of unequal sizes.
std::vector<point> clustered_points(std::size_t count);

/// Returns the number of nodes made.
template <class Peer>
std::uint64_t build_index(std::unique_ptr<index_node>& node, std::span<point> points) {
  constexpr std::size_t most_in_a_leaf = 8;
  node = std::make_unique<index_node>(points);
  if (points.size() <= most_in_a_leaf) {
    return 1;
  }
  node->partition();
  const std::size_t half = points.size() / 2;
  return 1 +
         Peer::add_both([&] { return build_index<Peer>(node->children[0], points.first(half)); },
                        [&] { return build_index<Peer>(node->children[1], points.subspan(half)); });
}

template <class Peer>
sampler spatial_index(settings given) {
  const auto peer = std::make_shared<Peer>(given.threads);
  const auto points = std::make_shared<std::vector<point>>();
  const auto root = std::make_shared<std::unique_ptr<index_node>>();
  return timed({[=] { return peer->enter([&] { return build_index<Peer>(*root, *points); }); },
                [=, scattered = clustered_points(given.size)] {
                  root->reset();
                  *points = scattered;
                },
                [=] { return (*root)->digest(); }});
}

}  // namespace bench
