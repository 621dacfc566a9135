find_package(fmt REQUIRED)

add_library(tyndall_edit STATIC draft.cpp outline.cpp paths.cpp shot_text.cpp text_file.cpp values.cpp)
target_link_libraries(tyndall_edit PUBLIC tyndall_io PRIVATE fmt::fmt)
# It handles a few lines of text at a time.
target_compile_options(tyndall_edit PRIVATE "$<$<CONFIG:Release>:-O0>")
