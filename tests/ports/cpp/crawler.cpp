// Crawls a site in memory, one depth at a time, over at most two connections.

#include <atomic>
#include <iostream>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <tine/compat/all.hpp>

#include "programs.hpp"

namespace crawler {
namespace {

using namespace tine::compat;  // NOLINT(google-build-using-namespace): Java's import

const std::map<std::string, std::vector<std::string>> site{
    {"/", {"/docs", "/blog", "/about"}},
    {"/docs", {"/", "/docs/api", "/docs/old"}},
    {"/blog", {"/blog/1", "/blog/2", "/about"}},
    {"/about", {"/"}},
    {"/docs/api", {"/docs"}},
    {"/blog/1", {"/blog/2", "/gone"}},
    {"/blog/2", {"/blog/1"}}};

Semaphore connections(2);
std::atomic<int> open;
std::atomic<bool> over_limit;
std::mutex report_mutex;
std::map<std::string, std::string> report;

void put_in_report(const std::string& url, const std::string& line) {
  const std::lock_guard lock(report_mutex);
  report[url] = line;
}

/// Java's `finally`.
template <class Action>
class finally {
 public:
  explicit finally(Action action) : action_(std::move(action)) {}
  ~finally() { action_(); }

 private:
  Action action_;
};

struct NamedFactory : ThreadFactory {
  std::atomic<int> count;

  Ref<Thread> newThread(Runnable r) override {
    auto thread = make<Thread>(r, "crawler-" + std::to_string(++count));
    thread->setDaemon(true);
    return thread;
  }
};

std::vector<std::string> download(const std::string& url) {
  connections.acquire();
  const finally hang_up([] {
    --open;
    connections.release();
  });
  if (++open > 2) {
    over_limit = true;
  }
  Thread::sleep(2);
  if (!site.contains(url)) {
    throw NoSuchElementException("404");
  }
  return site.at(url);
}

class Visit : public Object {
 public:
  Visit(std::string url, Ref<BlockingQueue<std::string>> found, Ref<CountDownLatch> done)
      : url_(std::move(url)), found_(std::move(found)), done_(std::move(done)) {}

  void run() {
    const finally count_down([this] { done_->countDown(); });
    try {
      const std::vector<std::string> links = download(url_);
      found_->addAll(links);
      const std::string thread = Thread::currentThread()->getName();
      put_in_report(url_,
                    std::to_string(links.size()) + " links, read by a " + thread.substr(0, 7));
    } catch (const NoSuchElementException& e) {
      put_in_report(url_, e.getMessage());
    } catch (const InterruptedException&) {
      Thread::currentThread()->interrupt();
    }
  }

 private:
  std::string url_;
  Ref<BlockingQueue<std::string>> found_;
  Ref<CountDownLatch> done_;
};

}  // namespace

void main() {
  auto factory = make<NamedFactory>();
  const Ref<ExecutorService> pool = Executors::newFixedThreadPool(4, factory);
  std::set<std::string> seen{"/"};
  std::vector<std::string> frontier{"/"};
  for (int depth = 0; !frontier.empty(); depth++) {
    std::cout << "depth " << depth << ": " << frontier.size() << " pages\n";
    auto found = make<LinkedBlockingQueue<std::string>>();
    auto done = make<CountDownLatch>(static_cast<int>(frontier.size()));
    for (const std::string& url : frontier) {
      pool->execute(make<Visit>(url, found, done));
    }
    done->await();
    frontier.clear();
    for (const std::string& link : found->toArray()) {
      if (seen.insert(link).second) {
        frontier.push_back(link);
      }
    }
  }
  pool->shutdown();
  std::cout << "terminated: " << pool->awaitTermination(1, TimeUnit::MINUTES) << '\n';
  for (const auto& [url, line] : report) {
    std::cout << url << ": " << line << '\n';
  }
  std::cout << "threads made: " << factory->count << '\n';
  std::cout << "over the limit: " << over_limit << '\n';
  std::cout << "free connections: " << connections.availablePermits() << '\n';
}

}  // namespace crawler
