// Continuations, combinators, timers and cancellation, as docs/futures.md quotes them.

#include <cassert>
#include <chrono>
#include <latch>
#include <string>
#include <thread>
#include <utility>

#include <tine/tine.hpp>

namespace {

using namespace std::chrono_literals;

std::string read_page(int id) { return "page " + std::to_string(id); }
std::size_t measure(const std::string& page) { return page.size(); }

void chain_steps() {
  tine::future<std::size_t> size =
      tine::submit(tine::io, read_page, 7).then(tine::compute, measure);

  tine::future<std::size_t> size_or_zero = size.then([](tine::future<std::size_t> ended) {
    try {
      return ended.get();
    } catch (const std::exception&) {
      return std::size_t{0};
    }
  });
  assert(size_or_zero.get() == 6);
}

tine::future<void> read_pages(int from, int to) {
  return tine::submit(tine::io, read_page, from).then([=](const std::string& /*page*/) {
    return from < to ? read_pages(from + 1, to) : tine::when_all();
  });
}

void adapt_a_callback() {
  tine::promise<int> answer;
  tine::future<int> doubled = answer.get_future().then([](int value) { return 2 * value; });
  std::thread library([answer = std::move(answer)]() mutable { answer.set_value(21); });
  assert(doubled.get() == 42);
  library.join();
}

void repeat() {
  tine::promise<void> flushed;
  const tine::future<void> first_flush = flushed.get_future();
  auto flush_logs = [flushed = std::move(flushed)]() mutable { flushed.set_value(); };

  const tine::timer flusher =
      tine::post_every(tine::io, tine::fixed_delay(5s).starting_after(0s), std::move(flush_logs));
  first_flush.wait();
  flusher.cancel();
}

void stop_a_search() {
  std::latch started(1);
  tine::future<long> search = tine::submit([&](const tine::cancel_token& token) {
    long tried = 0;
    started.count_down();
    do {
      ++tried;
    } while (!token.is_cancelled());
    return tried;
  });
  started.wait();
  search.cancel();  // It is running, so it decides when to stop, and its result stands.
  assert(search.get() > 0);
}

bool serve_by(std::chrono::steady_clock::time_point deadline) {
  try {
    tine::submit_with_deadline(tine::io, deadline, read_page, 4).get();
    return true;
  } catch (const tine::deadline_exceeded&) {
    return false;  // It never ran.
  }
}

tine::task<std::size_t> fetch_and_measure(int id) {
  const std::string page = co_await tine::submit(tine::io, read_page, id);
  co_await tine::resume_on(tine::compute);
  co_return measure(page);
}

tine::task<std::size_t> measure_two() {
  const std::size_t first = co_await fetch_and_measure(1);
  co_return first + co_await fetch_and_measure(10);
}

void run_coroutines() {
  tine::future<std::size_t> started = tine::spawn(tine::latency, measure_two());
  const std::size_t waited_for = tine::sync_wait(measure_two());
  assert(started.get() == 13 && waited_for == 13);
}

thread_local int request_id = 0;

void carry_a_request_id() {
  tine::set_context_hook([] { return request_id; }, [](int id) { request_id = id; });

  request_id = 17;
  const int seen = tine::submit(tine::io, [] { return request_id; }).get();
  assert(seen == 17);
}

}  // namespace

int main() {
  chain_steps();
  read_pages(1, 100).get();
  adapt_a_callback();
  repeat();
  stop_a_search();
  assert(!serve_by(std::chrono::steady_clock::now()));
  run_coroutines();
  carry_a_request_id();
}
