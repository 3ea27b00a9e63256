#pragma once

// Recursive works. A Peer is built from a thread count, and has:
//   enter(fn)                     calls fn where it can fork, and returns its result
//   static add_both(left, right)  calls the two in parallel, and adds their results
//   static fork_each(count, body) calls body(0) to body(count - 1), one directly and the rest
//                                 as a task each, and waits

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "harness/harness.hpp"
#include "works/balanced_tree.hpp"
#include "works/kernels.hpp"
#include "works/matrix_leaf.hpp"

namespace bench {

template <class Peer>
std::uint64_t fib(std::uint64_t n) {
  if (n < 2) {
    return n;
  }
  return Peer::add_both([n] { return fib<Peer>(n - 1); }, [n] { return fib<Peer>(n - 2); });
}

template <class Peer>
std::uint64_t tree_sum(const tree_node* node) {
  if (node->left == nullptr) {
    return node->value;
  }
  return node->value + Peer::add_both([node] { return tree_sum<Peer>(node->left); },
                                      [node] { return tree_sum<Peer>(node->right); });
}

template <class Peer, std::size_t MostChildren, class Child>
std::uint64_t sum_children(std::size_t count, const Child& child) {
  std::array<std::uint64_t, MostChildren>
      results;  // NOLINT(*-member-init): each child fills its own
  Peer::fork_each(count, [&](std::size_t index) { results[index] = child(index); });
  return std::accumulate(results.data(), results.data() + count, std::uint64_t{0});
}

/// Adds up the numbers of the leaves of a ten-way tree. `leaves` is a power of ten.
template <class Peer>
std::uint64_t skynet(std::uint64_t first, std::uint64_t leaves) {
  if (leaves <= 1) {
    return first;
  }
  const std::uint64_t share = leaves / 10;
  return sum_children<Peer, 10>(
      10, [=](std::size_t index) { return skynet<Peer>(first + index * share, share); });
}

inline constexpr std::size_t widest_board = 16;

/// Counts the ways to fill a board. The masks are the next row's columns that are still open, and
/// those attacked along each diagonal.
template <class Peer>
std::uint64_t queens(std::uint32_t open, std::uint32_t rising, std::uint32_t falling) {
  std::array<std::uint32_t, widest_board> squares{};
  std::size_t count = 0;
  for (std::uint32_t safe = open & ~(rising | falling); safe != 0; safe &= safe - 1) {
    squares[count++] = 1U << std::countr_zero(safe);
  }
  if (count == 0) {
    return open == 0 ? 1 : 0;
  }
  return sum_children<Peer, widest_board>(count, [&](std::size_t index) {
    const std::uint32_t square = squares[index];
    return queens<Peer>(open ^ square, (rising | square) << 1U, (falling | square) >> 1U);
  });
}

/// Counts a random tree in which a node has four children or none, and 0.99 on average. Most such
/// trees are one node, and a few are tens of thousands.
template <class Peer>
std::uint64_t tree_nodes(std::uint64_t seed) {
  const std::uint64_t state = mix_repeatedly(seed, 16);
  if ((state >> 32U) % 10'000 >= 2'475) {
    return 1;
  }
  return 1 + sum_children<Peer, 4>(
                 4, [=](std::size_t index) { return tree_nodes<Peer>(state + index); });
}

template <class Peer>
std::uint64_t forest_nodes(std::size_t trees) {
  std::vector<std::uint64_t> counts(trees);
  Peer::fork_each(trees, [&](std::size_t index) { counts[index] = tree_nodes<Peer>(index); });
  return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
}

/// Multiplies by quadrants, in two waves of four tasks.
template <class Peer>
void multiply(const matrix_block& block) {
  if (block.side <= 40 || block.side % 2 != 0) {
    multiply_serially(block);
    return;
  }
  const std::size_t half = block.side / 2;
  for (const std::size_t inner : {std::size_t{0}, half}) {
    Peer::fork_each(4, [&](std::size_t quadrant) {
      const std::size_t row = quadrant / 2 * half * block.stride;
      const std::size_t column = quadrant % 2 * half;
      multiply<Peer>({block.left + row + inner, block.right + inner * block.stride + column,
                      block.product + row + column, half, block.stride});
    });
  }
}

/// The catalog entry that times `root(size)` inside the peer.
template <class Peer, class Root>
auto rooted(Root root) {
  return [root](settings given) {
    const auto peer = std::make_shared<Peer>(given.threads);
    return timed({[=] { return peer->enter([&] { return root(given.size); }); }});
  };
}

/// Adds up a tree of `size` levels 64 times with `Sum`.
template <class Peer, std::uint64_t (*Sum)(const tree_node*)>
sampler tree_sums(settings given) {
  const auto peer = std::make_shared<Peer>(given.threads);
  const auto tree = std::make_shared<balanced_tree>(given.size);
  return timed({[=] {
    return peer->enter([&] {
      std::uint64_t total = 0;
      for (int pass = 0; pass < 64; ++pass) {
        total += Sum(tree->root());
      }
      return total;
    });
  }});
}

template <class Peer>
sampler matrix_product(settings given) {
  const std::size_t side = given.size;
  const auto peer = std::make_shared<Peer>(given.threads);
  const auto product = std::make_shared<std::vector<double>>(side * side);
  auto run = [=, left = random_matrix(side, 0), right = random_matrix(side, side * side)] {
    return peer->enter([&] {
      multiply<Peer>({left.data(), right.data(), product->data(), side, side});
      return std::uint64_t{0};
    });
  };
  return timed({std::move(run), [=] { std::fill(product->begin(), product->end(), 0.0); },
                [=] { return digest(*product); }});
}

template <class Peer>
void add_fork_join_works(catalog& works) {
  works["fib"] = rooted<Peer>([](std::size_t n) { return fib<Peer>(n); });
  works["tree_sum"] = tree_sums<Peer, tree_sum<Peer>>;
  works["skynet"] = rooted<Peer>([](std::size_t leaves) { return skynet<Peer>(0, leaves); });
  works["queens"] = rooted<Peer>([](std::size_t side) {
    if (side > widest_board) {
      throw std::invalid_argument("a board has at most 16 columns");
    }
    return queens<Peer>((1U << side) - 1, 0, 0);
  });
  works["tree_search"] = rooted<Peer>([](std::size_t trees) { return forest_nodes<Peer>(trees); });
  works["matrix"] = matrix_product<Peer>;
}

}  // namespace bench
