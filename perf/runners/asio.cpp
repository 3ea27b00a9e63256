#include <cstddef>
#include <cstdint>
#include <future>
#include <string>
#include <utility>

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_future.hpp>
#include <boost/version.hpp>

#include "harness/process.hpp"
#include "works/submissions.hpp"

namespace bench {
namespace {

class asio_peer {
 public:
  explicit asio_peer(int threads)
      : pool_(is_default_count(threads)
                  ? boost::asio::thread_pool()
                  : boost::asio::thread_pool(static_cast<std::size_t>(threads))) {}

  void post(auto task) { boost::asio::post(pool_, std::move(task)); }

  std::future<std::uint64_t> call(auto task) {
    return boost::asio::post(pool_, boost::asio::use_future(std::move(task)));
  }

 private:
  boost::asio::thread_pool pool_;
};

}  // namespace

catalog runner_catalog() {
  catalog works;
  add_call_works<asio_peer>(works);
  add_post_works<asio_peer>(works);
  return works;
}

std::string runner_version() { return "Boost.Asio " BOOST_LIB_VERSION; }

}  // namespace bench
