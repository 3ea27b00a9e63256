#include "pages.hpp"

#include <exception>
#include <stdexcept>
#include <utility>

#include <absl/strings/ascii.h>

namespace gateway {

pages::pages(network& sockets, const page_settings& settings)
    : settings_(settings),
      profiles_(sockets, settings.profiles_port, settings.back_end_limit),
      orders_(sockets, settings.orders_port, settings.back_end_limit) {
  // The tenants take turns at the places of one queue, so none can keep the others waiting.
  const tine::task_queue all_tenants(tine::compute, {.limit = settings.limit});
  for (const std::string& typed : settings.tenants) {
    const std::string name = absl::AsciiStrToLower(absl::StripAsciiWhitespace(typed));
    tine::task_queue own(all_tenants, {.capacity = settings.backlog});
    if (name.empty() || !tenants_.try_emplace("/" + name, std::move(own)).second) {
      throw std::invalid_argument("the tenant \"" + typed + "\" is empty, or is named twice");
    }
  }
}

tine::task<std::string> pages::ask_again_after(std::chrono::nanoseconds delay, std::string path) {
  co_await tine::sleep_for(delay);
  co_return co_await profiles_.get(path);
}

tine::task<std::string> pages::build_page(std::string tenant) {
  const std::string profile_path = "/profile" + tenant;
  // With one hedge, both calls are slow often enough to set the 99th percentile.
  tine::future<std::string> hedged = tine::when_any_succeeds(
      profiles_.get(profile_path), ask_again_after(settings_.hedge_after, profile_path),
      ask_again_after(2 * settings_.hedge_after, profile_path));

  const tine::retry_policy policy{.attempts = 4, .first_delay = std::chrono::milliseconds(2)};
  tine::future<std::string> retried =
      tine::retry(policy, [this, tenant] { return orders_.get("/orders" + tenant); });

  auto [profile, orders] = co_await tine::when_all_succeed(std::move(hedged), std::move(retried));
  co_return profile + ", " + orders + "\n";
}

tine::task<response> pages::answer(request asked) {
  response reply(http::status::ok, asked.version());
  const auto tenant = tenants_.find(std::string_view(asked.target().data(), asked.target().size()));
  if (tenant == tenants_.end()) {
    reply.result(http::status::not_found);
    co_return reply;
  }
  if (asked.method() != http::verb::get) {
    reply.result(http::status::method_not_allowed);
    reply.set(http::field::allow, "GET");
    co_return reply;
  }
  try {
    const auto& [path, queue] = *tenant;
    tine::future<std::string> page = being_built_.spawn(queue, build_page(path));
    reply.body() = co_await tine::with_timeout(settings_.deadline, std::move(page));
  } catch (const tine::rejected_execution&) {
    reply.result(http::status::service_unavailable);
    reply.set(http::field::retry_after, "1");
  } catch (const tine::timed_out&) {
    reply.result(http::status::gateway_timeout);
  } catch (const std::exception&) {
    reply.result(http::status::bad_gateway);
  }
  co_return reply;
}

}  // namespace gateway
