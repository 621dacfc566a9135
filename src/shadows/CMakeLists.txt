find_package(embree CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)

add_library(tyndall_shadows STATIC cards.cpp layout.cpp raster.cpp relief.cpp shadows.cpp world.cpp)
target_include_directories(tyndall_shadows PUBLIC "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(tyndall_shadows PUBLIC tyndall_core PRIVATE embree TBB::tbb)
