find_package(TBB CONFIG REQUIRED)

add_library(tyndall_test_support STATIC generator.cpp mixer.cpp picture.cpp set.cpp similarity.cpp)
target_include_directories(tyndall_test_support PUBLIC ..)
target_link_libraries(tyndall_test_support PUBLIC tyndall_core PRIVATE TBB::tbb)
