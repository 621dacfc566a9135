// Renders a shot file with thicker air, from C++: shot SHOT OUTPUT
#include <tyndall/shot.h>

#include <cstdio>
#include <exception>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  try {
    tyndall::Shot shot(argv[1]);
    shot.set("medium.extinction", "0.03");

    tyndall::Renderer renderer;
    tyndall::Job job;
    job.progress = [](double share) { std::printf("\r%3.0f %%", 100 * share); };
    shot.load().save(renderer, {argv[2]}, {}, job);
    return std::filesystem::file_size(argv[2]) > 0 ? 0 : 1;
  } catch (const std::exception& error) {
    std::puts(error.what());
    return 1;
  }
}
