// Times the viewer without its window: from a change to the shot's text until the picture's bytes are ready to upload.
#include <fmt/format.h>

#include <algorithm>
#include <semaphore>

#include "io/edit/values.h"
#include "io/text.h"
#include "io/threads.h"
#include "model/handles.h"
#include "model/session.h"

namespace tyndall::viewer {
namespace {

constexpr int kSteps = 12;

std::string summary(std::vector<double> seconds) {
  std::ranges::sort(seconds);
  return fmt::format("median {:.0f} ms, slowest {:.0f} ms", 1e3 * seconds[seconds.size() / 2], 1e3 * seconds.back());
}

void measure(const char* path, int drags) {
  std::counting_semaphore<> woken(0);
  Session session(Device::cpu, [&] { woken.release(); });
  const auto wait = [&](bool is_holding) {
    const auto is_shown = [&] { return session.picture()->request.load.text == session.shot->text(); };
    for (session.update(is_holding); session.error().empty() && !(is_holding ? is_shown() : session.is_settled());
         session.update(is_holding))
      woken.acquire();
    if (!session.shot || !session.error().empty()) throw Error(session.notice ? session.notice->text : session.error());
  };
  session.open(path);
  wait(false);
  const std::shared_ptr<const Stage> stage = session.stage();

  const auto time = [&](const char* name, const std::string& moving,
                        const std::function<void(io::ShotText&, double)>& change) {
    std::vector<double> previews, finals;
    int width = kMaxImageSide;
    for (int i = 1; i <= drags * kSteps; ++i) {
      Clock::time_point start = Clock::now();
      session.edit(name, [&](io::ShotText& text) { change(text, 1. * i / (drags * kSteps)); }, moving);
      wait(true);
      previews.push_back(seconds_since(start));
      width = std::min(width, session.picture()->bytes->width);
      if (i % kSteps != 0) continue;
      start = Clock::now();
      wait(false);
      finals.push_back(seconds_since(start));
    }
    fmt::print("{}: preview {}, at least {} pixels wide; final {}\n", name, summary(previews), width, summary(finals));
  };
  time("a slider", "",
       [&](io::ShotText& text, double share) { io::assign(text, "medium.anisotropy", 0.2 + share / 2, 0); });
  for (const Handle& handle : handles_of(*stage, "light[0]", {})) {
    if (handle.name() != "light[0].aim") continue;
    time("a light's aim", handle.item, [&](io::ShotText& text, double share) {
      drag(text, *stage, handle, {handle.at[0] - share / 10, handle.at[1]});
    });
  }
}

}  // namespace
}  // namespace tyndall::viewer

int main(int argc, char** argv) {
  try {
    const int drags = argc == 3 ? static_cast<int>(tyndall::io::to_number(argv[2]).value_or(0)) : 5;
    if (argc < 2 || argc > 3 || drags < 1) throw tyndall::Error("usage: tyndall_viewer_latency SHOT [DRAGS]");
    tyndall::io::set_threads(0);
    tyndall::viewer::measure(argv[1], drags);
    return 0;
  } catch (const std::exception& fault) {
    std::fputs(fault.what(), stderr);
    std::fputc('\n', stderr);
    return 1;
  }
}
