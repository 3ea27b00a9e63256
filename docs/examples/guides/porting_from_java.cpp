#include <iostream>

#include <tine/compat/all.hpp>

using tine::compat::ForkJoinPool;
using tine::compat::make;
using tine::compat::RecursiveTask;

class fibonacci : public RecursiveTask<int> {
 public:
  explicit fibonacci(int n) : n_(n) {}

 protected:
  int compute() override {
    if (n_ < 2) {
      return n_;
    }
    auto left = make<fibonacci>(n_ - 1);  // Java's new. It returns a Ref<fibonacci>.
    left->fork();
    const int right = make<fibonacci>(n_ - 2)->compute();
    return right + left->join();
  }

 private:
  int n_;
};

int main() {
  ForkJoinPool pool(4);  // Its destructor closes it, as the end of Java's try block does.
  const int answer = pool.invoke(make<fibonacci>(20));
  std::cout << "fibonacci(20) = " << answer << '\n';
  return answer == 6765 ? 0 : 1;
}
