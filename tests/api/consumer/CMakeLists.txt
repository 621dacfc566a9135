cmake_minimum_required(VERSION 4.4)
project(Consumer LANGUAGES C CXX)

if(DEFINED TYNDALL_CHECKOUT)
  include(FetchContent)
  FetchContent_Declare(tyndall SOURCE_DIR "${TYNDALL_CHECKOUT}")  # or GIT_REPOSITORY and GIT_TAG
  FetchContent_MakeAvailable(tyndall)
else()
  find_package(tyndall 0.4 REQUIRED)
endif()

add_executable(buffers buffers.c)
target_link_libraries(buffers PRIVATE tyndall::tyndall)

add_executable(shot shot.cpp)
target_link_libraries(shot PRIVATE tyndall::shot)

enable_testing()
add_test(NAME buffers COMMAND buffers)
add_test(NAME shot COMMAND shot "${SHOT}" lit.png)
