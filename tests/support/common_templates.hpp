// Uses the templates that most suites need, so that precompiled headers can hold their code.

#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

#include <tine/tine.hpp>

#include "workloads.hpp"

namespace tine::test::common_templates {

template <class T>
void use_futures(executor& target, T (*make)()) {
  promise<T> source;
  future<T> pending = source.get_future();
  pending.cancel();
  pending.wait_for(std::chrono::milliseconds{1});
  submit(target, make).get();
  submit(target, std::function<T()>(make)).share().get();
  tine::async(make).get();
  std::promise<T>().get_future().get();
}

template <class T>
void use_values(const T& value) {
  EXPECT_EQ(value, value);
  std::vector<T> values(1, value);
  values.push_back(value);
  EXPECT_EQ(values, values);
  static_cast<void>(std::make_unique<T>(*std::make_shared<T>(value)));
}

template <class... T>
void use_types(executor& target) {
  (use_futures<T>(target, nullptr), ...);
  (use_values(T()), ...);
}

/// Never called.
inline void use_all(executor& target) {
  use_futures<void>(target, nullptr);
  use_types<bool, int, std::size_t, std::string, std::thread::id>(target);
  std::map<std::string, std::string>()[""].clear();
  std::vector<std::jthread>().emplace_back();
  std::vector<std::thread>().emplace_back();
  std::vector<future<void>>().emplace_back();
  std::vector<future<int>>().emplace_back();
}

}  // namespace tine::test::common_templates
