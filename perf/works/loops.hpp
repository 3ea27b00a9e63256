#pragma once

// Loops and sorts. A Peer is built from a thread count, and has:
//   for_each<shape>(count, body)  calls body(0) to body(count - 1)
//   sum<shape>(count, item)       adds item(0) to item(count - 1)
//   sort(vector)

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "harness/harness.hpp"
#include "works/kernels.hpp"

namespace bench {

/// Lets a peer choose the schedule that its manual advises. A tiny loop is called from outside.
/// A repeated one is uniform, and goes over the same data again and again.
enum class shape { uniform, skewed, tiny, repeated };

inline constexpr std::size_t tiny_loop_items = 1'000;

template <shape Shape>
std::uint64_t item_of(std::size_t index, std::size_t count) {
  return Shape == shape::skewed ? skewed_item(index, count) : mix(index);
}

/// Times `fill(cells)`, which starts from zeroes, and checks what it leaves.
template <class Fill>
sampler filling(std::size_t count, const Fill& fill) {
  const auto cells = std::make_shared<std::vector<std::uint32_t>>(count);
  return timed({[=] {
                  fill(cells->data());
                  return std::uint64_t{0};
                },
                [=] { std::fill(cells->begin(), cells->end(), 0); },
                [=] { return digest(*cells); }});
}

template <class Peer, shape Shape>
sampler large_for(settings given) {
  const auto peer = std::make_shared<Peer>(given.threads);
  return filling(given.size, [peer, count = given.size](std::uint32_t* cells) {
    peer->template for_each<Shape>(count, [cells, count](std::size_t index) {
      cells[index] += static_cast<std::uint32_t>(item_of<Shape>(index, count));
    });
  });
}

template <class Peer, shape Shape>
sampler large_reduce(settings given) {
  return timed({[peer = std::make_shared<Peer>(given.threads), count = given.size] {
    return peer->template sum<Shape>(
        count, [count](std::size_t index) { return item_of<Shape>(index, count); });
  }});
}

/// The size is the number of loops.
template <class Peer>
sampler tiny_for(settings given) {
  const auto peer = std::make_shared<Peer>(given.threads);
  return filling(tiny_loop_items, [=](std::uint32_t* cells) {
    for (std::size_t loop = 0; loop < given.size; ++loop) {
      peer->template for_each<shape::tiny>(tiny_loop_items, [cells, loop](std::size_t index) {
        cells[index] += static_cast<std::uint32_t>(index ^ loop);
      });
    }
  });
}

template <class Peer>
sampler tiny_reduce(settings given) {
  const auto peer = std::make_shared<Peer>(given.threads);
  return timed({[=, numbers = random_integers(tiny_loop_items)] {
    std::uint64_t total = 0;
    for (std::size_t loop = 0; loop < given.size; ++loop) {
      total += peer->template sum<shape::tiny>(
          tiny_loop_items, [cells = numbers.data(), loop](std::size_t index) {
            return static_cast<std::uint64_t>(cells[index]) ^ loop;
          });
    }
    return total;
  }});
}

template <class Peer, auto Generate>
sampler sorting(settings given) {
  const auto peer = std::make_shared<Peer>(given.threads);
  const auto elements = std::make_shared<decltype(Generate(0))>();
  return timed({[=] {
                  peer->sort(*elements);
                  return std::uint64_t{0};
                },
                // New elements, so that every run finds its strings laid out in the same order.
                // The old ones go first, or malloc would put off tidying up until the timed part.
                [=, unsorted = Generate(given.size)] {
                  elements->clear();
                  *elements = std::vector(unsorted);
                },
                [=] { return digest(*elements); }});
}

template <class Peer>
void add_loop_works(catalog& works) {
  works["for_uniform"] = large_for<Peer, shape::uniform>;
  works["for_skewed"] = large_for<Peer, shape::skewed>;
  works["for_tiny"] = tiny_for<Peer>;
  works["reduce_uniform"] = large_reduce<Peer, shape::uniform>;
  works["reduce_skewed"] = large_reduce<Peer, shape::skewed>;
  works["reduce_tiny"] = tiny_reduce<Peer>;
  works["sort_integers"] = sorting<Peer, random_integers>;
  works["sort_strings"] = sorting<Peer, random_strings>;
}

}  // namespace bench
