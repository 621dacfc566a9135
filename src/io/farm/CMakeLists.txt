find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(tyndall_farm STATIC job.cpp openjd.cpp plan.cpp process.cpp slurm.cpp survey.cpp)
target_compile_definitions(tyndall_farm PRIVATE TYNDALL_VERSION="${PROJECT_VERSION}")
target_link_libraries(tyndall_farm PUBLIC tyndall_io PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
# It handles text and no pixels.
target_compile_options(tyndall_farm PRIVATE "$<$<CXX_COMPILER_ID:GNU,Clang>:-O0>")
