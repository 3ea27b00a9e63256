// Prices orders through services that answer, fail or stay silent.

#include <functional>
#include <iostream>
#include <string>
#include <vector>

#include <tine/compat/all.hpp>

#include "programs.hpp"

namespace pipeline {
namespace {

using namespace tine::compat;  // NOLINT(google-build-using-namespace): Java's import

const Ref<ExecutorService> io = Executors::newFixedThreadPool(3);

struct Customer {
  std::string name;
  int discount;
};

Ref<CompletableFuture<Customer>> find_customer(int id) {
  return CompletableFuture<>::supplyAsync(
      [id] {
        if (id == 3) {
          throw IllegalStateException("no customer 3");
        }
        return Customer{"customer-" + std::to_string(id), id * 5};
      },
      io);
}

Ref<CompletableFuture<int>> basket_price(const Customer& customer) {
  return CompletableFuture<>::supplyAsync([] { return 200; }, io)->thenApply([customer](int price) {
    return price * (100 - customer.discount) / 100;
  });
}

/// The carrier never answers about order 2.
Ref<CompletableFuture<int>> shipping(int id) {
  if (id != 2) {
    return CompletableFuture<>::completedFuture(7);
  }
  return make<CompletableFuture<int>>()->completeOnTimeout(15, 10, TimeUnit::MILLISECONDS);
}

/// The bank never answers about order 4.
Ref<CompletableFuture<std::string>> charge(int id, int amount) {
  if (id == 4) {
    return make<CompletableFuture<std::string>>()->orTimeout(10, TimeUnit::MILLISECONDS);
  }
  return CompletableFuture<>::supplyAsync([amount] { return "charged " + std::to_string(amount); });
}

Ref<CompletableFuture<std::string>> order(int id) {
  return find_customer(id)
      ->thenCompose(basket_price)
      ->thenCombine(shipping(id), std::plus())
      ->thenComposeAsync([id](int amount) { return charge(id, amount); }, io)
      ->exceptionally([](Throwable error) {
        const Throwable cause = instanceOf<CompletionException>(error) ? getCause(error) : error;
        return instanceOf<TimeoutException>(cause) ? "timed out" : "failed: " + getMessage(cause);
      })
      ->thenApply([id](const std::string& outcome) {
        return "order " + std::to_string(id) + " " + outcome;
      });
}

}  // namespace

void main() {
  std::vector<Ref<CompletableFuture<std::string>>> orders;
  for (int id = 1; id <= 5; id++) {
    orders.push_back(order(id));
  }
  CompletableFuture<>::allOf(orders)
      ->thenRun([] { std::cout << "all settled\n"; })
      ->thenApply([&](Void /*ignored*/) {
        std::vector<std::string> lines;
        lines.reserve(orders.size());
        for (const auto& settled : orders) {
          lines.push_back(settled->join());
        }
        return lines;
      })
      ->thenAccept([](const std::vector<std::string>& lines) {
        for (const std::string& line : lines) {
          std::cout << line << '\n';
        }
      })
      ->get();

  auto silent_mirror = make<CompletableFuture<std::string>>();
  auto mirror = CompletableFuture<>::supplyAsync([] { return std::string("mirror b"); }, io);
  auto first = silent_mirror->applyToEither(mirror, [](const auto& name) { return name + "!"; });
  std::cout << "first: " << first->join() << '\n';
  auto audit = silent_mirror->handle([](const std::string& name, Throwable error) {
    return error == nullptr ? name : "mirror a was given up";
  });
  silent_mirror->cancel(true);
  std::cout << audit->join() << ", cancelled: " << silent_mirror->isCancelled() << '\n';

  try {
    find_customer(3)
        ->whenComplete([](const Customer& /*customer*/, Throwable error) {
          std::cout << "found: " << (error == nullptr) << '\n';
        })
        ->join();
  } catch (const CompletionException& e) {
    std::cout << "join threw: " << getMessage(e.getCause()) << '\n';
  }
  io->shutdown();
}

}  // namespace pipeline
