// An HTTP gateway that fans each request out to two back ends. docs/services.md walks through it.

#include <chrono>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include <absl/flags/flag.h>
#include <absl/flags/parse.h>
#include <absl/flags/usage.h>
#include <boost/asio/signal_set.hpp>

#include "front_door.hpp"

ABSL_FLAG(std::uint16_t, port, 8080, "on 127.0.0.1; 0 picks a free one");
ABSL_FLAG(std::uint16_t, profiles_port, 8081, "of the profiles service, on 127.0.0.1");
ABSL_FLAG(std::uint16_t, orders_port, 8082, "of the orders service, on 127.0.0.1");
ABSL_FLAG(std::vector<std::string>, tenants, (std::vector<std::string>{"noisy", "quiet"}),
          "the names that GET /TENANT serves");
ABSL_FLAG(std::uint16_t, limit, 16, "how many pages are built at once");
ABSL_FLAG(std::uint16_t, backlog, 64, "how many requests of one tenant may wait; more get 503");
ABSL_FLAG(std::uint16_t, back_end_limit, 20, "how many calls to one back end may be open");
ABSL_FLAG(std::uint32_t, deadline_ms, 500, "after this a request gets 504");
ABSL_FLAG(std::uint32_t, hedge_ms, 45,
          "a slow profile is asked for again this often, twice at most");

namespace {

gateway::page_settings settings_from_flags() {
  using std::chrono::milliseconds;
  return {.tenants = absl::GetFlag(FLAGS_tenants),
          .profiles_port = absl::GetFlag(FLAGS_profiles_port),
          .orders_port = absl::GetFlag(FLAGS_orders_port),
          .limit = absl::GetFlag(FLAGS_limit),
          .backlog = absl::GetFlag(FLAGS_backlog),
          .back_end_limit = absl::GetFlag(FLAGS_back_end_limit),
          .deadline = milliseconds(absl::GetFlag(FLAGS_deadline_ms)),
          .hedge_after = milliseconds(absl::GetFlag(FLAGS_hedge_ms))};
}

int serve() {
  gateway::network sockets;
  boost::asio::signal_set stop_signals(sockets.context(), SIGTERM, SIGINT);
  gateway::pages pages(sockets, settings_from_flags());
  gateway::front_door door(sockets, absl::GetFlag(FLAGS_port), pages);
  std::cout << "listening on http://" << door.address() << std::endl;

  stop_signals.async_wait(tine::as_future).wait();
  door.close();
  const std::size_t left = tine::registry().drain(std::chrono::seconds(60));

  std::cout << "accepted " << door.accepted << ", answered " << door.answered << ", left " << left
            << std::endl;
  return left == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace

int main(int argc, char** argv) try {
  absl::SetProgramUsageMessage("serves /TENANT from two back ends until SIGTERM or SIGINT");
  if (const auto extra = absl::ParseCommandLine(argc, argv); extra.size() > 1) {
    std::cerr << "gateway: \"" << extra[1] << "\" is not a flag; --help lists them\n";
    return EXIT_FAILURE;
  }
  return serve();
} catch (const std::exception& error) {
  std::cerr << "gateway: " << error.what() << '\n';
  return EXIT_FAILURE;
}
