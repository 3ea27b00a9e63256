#include <cstddef>
#include <iostream>
#include <string>
#include <utility>

#include <tine/tine.hpp>

namespace {

std::string read_page(int id) { return "page " + std::to_string(id); }  // Stands for a download.
std::size_t measure(const std::string& page) { return page.size(); }

tine::future<std::size_t> page_size(int id) {
  return tine::submit(tine::io, read_page, id).then(tine::compute, measure);
}

}  // namespace

int main() {
  tine::future<std::size_t> first = page_size(1);
  tine::future<std::size_t> second = page_size(10);

  const auto [a, b] = tine::when_all(std::move(first), std::move(second)).get();
  std::cout << "the pages have " << a << " and " << b << " bytes\n";
  return a == 6 && b == 7 ? 0 : 1;
}
