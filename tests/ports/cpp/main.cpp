#include <iostream>
#include <map>
#include <string>

#include "programs.hpp"

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> programs{{"BatchJob", batch_job::main},
                                                   {"Crawler", crawler::main},
                                                   {"Pipeline", pipeline::main},
                                                   {"ProducerConsumer", producer_consumer::main},
                                                   {"ScheduledCache", scheduled_cache::main}};
  if (argc != 2 || !programs.contains(argv[1])) {
    std::cerr << "usage: java_ports PROGRAM, which is one of:\n";
    for (const auto& program : programs) {
      std::cerr << "  " << program.first << '\n';
    }
    return 2;
  }
  std::cout << std::boolalpha;
  programs.at(argv[1])();
}
