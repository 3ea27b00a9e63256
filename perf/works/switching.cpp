#include "works/switching.hpp"

#include <charconv>

namespace bench {
namespace {

std::vector<record> records_with_keys(std::size_t count, std::uint64_t keys) {
  std::vector<record> records(count);
  for (std::size_t index = 0; index < count; ++index) {
    records[index] = {mix(index) % keys, {index, 1, 2, 3}};
  }
  return records;
}

}  // namespace

void count_bytes(byte_counts& into, const std::uint8_t* from, const std::uint8_t* to) {
  for (; from != to; ++from) {
    ++into[*from];
  }
}

void add_counts(byte_counts& into, const byte_counts& more) {
  for (std::size_t value = 0; value < into.size(); ++value) {
    into[value] += more[value];
  }
}

void smooth_tile(const float* from, float* to, std::size_t side, std::array<std::size_t, 4> tile) {
  const auto [top, bottom, left, right] = tile;
  for (std::size_t row = top; row < bottom; ++row) {
    for (std::size_t at = row * side + left; at < row * side + right; ++at) {
      to[at] = (from[at - side] + from[at - 1] + from[at + 1] + from[at + side]) / 4;
    }
  }
}

std::vector<record> distinct_records(std::size_t count) {
  return records_with_keys(count, UINT64_MAX);
}

std::vector<record> tied_records(std::size_t count) {
  return records_with_keys(count, count / 10 + 1);
}

std::vector<std::string> lines_of_numbers(std::size_t count) {
  std::vector<std::string> lines(count);
  for (std::size_t index = 0; index < count; ++index) {
    for (std::size_t number = 0; number < 150 + mix(index) % 100; ++number) {
      lines[index] += std::to_string(mix(index + count * number) % 100'000) + ' ';
    }
  }
  return lines;
}

std::string squared(const std::string& line) {
  std::string result;
  const char* const end = line.data() + line.size();
  for (const char* next = line.data(); next != end; ++next) {
    std::uint64_t number = 0;
    next = std::from_chars(next, end, number).ptr;
    result += std::to_string(number * number) + ' ';
  }
  return result;
}

edge_list wide_edges(std::size_t tasks) {
  edge_list edges;
  for (std::size_t task = 1; task + 1 < tasks; ++task) {
    edges.emplace_back(0, task);
    edges.emplace_back(task, tasks - 1);
  }
  return edges;
}

edge_list deep_edges(std::size_t tasks) {
  edge_list edges;
  for (std::size_t task = 1; task < tasks; ++task) {
    edges.emplace_back(task - 1, task);
  }
  return edges;
}

edge_list random_edges(std::size_t tasks) {
  edge_list edges;
  for (std::size_t task = 1; task < tasks; ++task) {
    for (std::size_t edge = 0; edge < 3; ++edge) {
      edges.emplace_back(mix(3 * task + edge) % task, task);
    }
  }
  return edges;
}

}  // namespace bench
