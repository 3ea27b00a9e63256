tine_compile(tine_prometheus src/collector.cpp)
tine_link(tine_prometheus NAME prometheus INCLUDE ${CMAKE_CURRENT_SOURCE_DIR}/include
  PUBLIC prometheus-cpp::core)
