// The examples of "Executors, futures and queues" in the manual's page on porting from Java.

#include <cassert>
#include <functional>
#include <string>
#include <utility>

#include <tine/compat/all.hpp>
#include <tine/tine.hpp>

namespace tine::compat {
namespace {

class word_count : public Object {
 public:
  explicit word_count(std::string text) : text_(std::move(text)) {}

  void run() {
    for (const char letter : text_) {
      words += letter == ' ' ? 1 : 0;
    }
  }

  int words = 1;

 private:
  std::string text_;
};

void share_a_runnable() {
  Ref<ExecutorService> pool = Executors::newFixedThreadPool(4);
  auto count = make<word_count>("to be or not");
  pool->submit(count)->get();
  assert(count->words == 4);
}

void bound_the_queue() {
  ThreadPoolExecutor pool(2, 8, 60, TimeUnit::SECONDS, make<ArrayBlockingQueue<Runnable>>(100),
                          make<ThreadPoolExecutor::CallerRunsPolicy>());
  const int answer = pool.submit([] { return 42; })->get();
  assert(answer == 42);
}

int fetch_price(const std::string& item) {
  if (item != "tea") {
    throw IllegalArgumentException("no such item");
  }
  return 30;
}

int total_for(const std::string& item) {
  auto price = CompletableFuture<>::supplyAsync([item] { return fetch_price(item); }, tine::io);
  auto postage = CompletableFuture<>::completedFuture(5);
  return price->thenCombine(postage, std::plus())
      ->orTimeout(1, TimeUnit::MINUTES)
      ->exceptionally([](const Throwable& error) {
        return instanceOf<IllegalArgumentException>(getCause(error)) ? 0 : -1;
      })
      ->join();
}

void produce_and_consume() {
  ArrayBlockingQueue<int> orders(16);
  int total = 0;
  auto clerk = make<Thread>([&] {
    for (int order = 0; (order = orders.take()) > 0;) {
      total += order;
    }
  });
  clerk->start();
  for (const int order : {3, 4, 0}) {
    orders.put(order);
  }
  clerk->join();
  assert(total == 7);
}

class mirror_search : public RecursiveTask<bool> {
 public:
  explicit mirror_search(bool has_file) : has_file_(has_file) {}

  WeakReference<mirror_search> sibling;

  bool compute() override {
    if (const Ref<mirror_search> other = sibling.get(); other && has_file_) {
      other->cancel(false);
    }
    return has_file_;
  }

 private:
  bool has_file_;
};

void refer_to_a_sibling() {
  auto near = make<mirror_search>(true);
  auto far = make<mirror_search>(false);
  near->sibling = far;
  far->sibling = near;
  const bool is_found = near->invoke();
  assert(is_found && far->isCancelled());
}

}  // namespace
}  // namespace tine::compat

int main() {
  tine::compat::share_a_runnable();
  const int tea = tine::compat::total_for("tea");
  const int unknown = tine::compat::total_for("ale");
  assert(tea == 35 && unknown == 0);
  tine::compat::bound_the_queue();
  tine::compat::produce_and_consume();
  tine::compat::refer_to_a_sibling();
}
