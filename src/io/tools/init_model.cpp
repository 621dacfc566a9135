// A first shot file for a glTF, FBX, OBJ or PLY file.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "io/shot.h"
#include "io/tools/drafting.h"

namespace tyndall::io {
namespace {

constexpr int kWidth = 1920;

constexpr std::string_view kAir = R"(
[medium]
extinction = {:.3g}  # per scene unit; more is thicker air
anisotropy = 0.4  # above 0, the air is brightest looking toward the light
far = {:.3g}  # where the air ends

[look]
brightness = {:.4g}  # of every beam
)";

constexpr std::string_view kOwnSun = R"(
[[light]]  # the file has none
name = "sun"
type = "sun"
in_picture = [0.25, -0.3]  # above the frame and to its left; or a position and a target
color = [1.0, 0.9, 0.72]
)";

struct Ball {
  Double3 centre{};
  double radius = 0;
};

Ball bounds_of(const std::vector<Instance>& instances) {
  Double3 low = {kInfinity, kInfinity, kInfinity};
  Double3 high = low * -1;
  for (const Instance& instance : instances) {
    for (const auto& own : instance.mesh->points) {
      const Double3 point = instance.in_world(own);
      low = {std::min(low.x, point.x), std::min(low.y, point.y), std::min(low.z, point.z)};
      high = {std::max(high.x, point.x), std::max(high.y, point.y), std::max(high.z, point.z)};
    }
  }
  return {(low + high) * 0.5, length(high - low) / 2};
}

void add_camera(const Model& model, const std::string& file, const std::string& plate, Draft& draft) {
  const std::vector<ModelCamera> cameras = model.cameras_at(0);
  const ModelCamera first = cameras.empty() ? ModelCamera() : cameras.front();
  const double aspect = first.width && first.height ? std::clamp(*first.width / *first.height, 0.25, 8.) : 16. / 9;
  draft.text += plate.empty() ? fmt::format("\n[plate]\nsize = [{}, {:.0f}]  # or a render of the scene, as `image`\n",
                                            kWidth, kWidth / aspect)
                              : fmt::format("\n[plate]\nimage = {}\n", plate);
  draft.text += "\n[camera]\n";
  if (!cameras.empty()) {
    draft.text += fmt::format("from = {}\nnode = {}\n", file, toml_string(first.name));
    for (const ModelCamera& other : std::span(cameras).subspan(1))
      draft.text += fmt::format("# node = {}\n", toml_string(other.name));
    return;
  }
  const auto [centre, radius] = bounds_of(model.instances_at(0));
  const Double3 away = model.up() == UpAxis::z ? Double3{1.2, -2.6, 0.5} : Double3{1.2, 0.5, 2.6};
  draft.doubt("the file has no camera, so this one is a stand-in");
  draft.text += fmt::format("position = {}\ntarget = {}\nfov = 55  # horizontal, in degrees\n",
                            toml_point(centre + away * radius, radius), toml_point(centre, radius));
}

std::string lights_of(const Model& model, const std::string& file, double splash) {
  const std::string ending =
      splash == 0 ? ""
                  : fmt::format("splash = {:.4g}  # shows the surfaces; remove it once there is a plate\n", splash);
  std::string text;
  std::set<std::string> names;
  for (const ModelLight& light : model.lights_at(0)) {
    if (!names.insert(light.name).second) continue;
    text += fmt::format(
        "\n[[light]]  # its place, colour, intensity and cone are the file's, unless they are set here\nname = "
        "{}\nfrom = {}\n{}",
        toml_string(light.name), file, ending);
  }
  return text.empty() ? std::string(kOwnSun) + ending : text;
}

}  // namespace

Draft draft_for_model(const NewShot& request) {
  if (!request.layer.empty() || !request.channel.empty())
    throw Error("--layer and --channel are not for a model; leave them out");
  const bool has_plate = !Model::is_model(request.plate);
  if (!has_plate && !request.depth.empty()) throw Error("name the plate first, and the model as --depth");
  const Model model(has_plate ? request.depth : request.plate);
  const std::string file = toml_path(has_plate ? request.depth : request.plate, request);
  Draft draft{fmt::format("[[mesh]]  # casts the shadows, and gives the depth\nfile = {}\n\n[world]\n", file)};
  if (model.up() == UpAxis::none) draft.doubt("the file does not say which axis is up");
  draft.text += fmt::format("up = \"{}\"\n", model.up() == UpAxis::z ? "z" : "y");
  if (model.duration() > 0) {
    draft.text += fmt::format("\n[sequence]\nfps = 24\n# frames = \"1-{:.0f}\"  # all of its animation\n",
                              std::max(24 * model.duration(), 1.));
  }
  add_camera(model, file, has_plate ? toml_path(request.plate, request) : "", draft);

  // Small trial renders set the air's scale, and then the exposure.
  ShotCache cache;
  const std::vector<Override> small = {{"plate.size=[320, 180]", "init"}, {"light.shadow.resolution=512", "init"}};
  const auto load = [&](const std::string& air, double splash) {
    const ShotSource source(request.path, draft.text + air + lights_of(model, file, splash), small);
    return Shot(source, Pass::composite, source.first_frame(), cache);
  };
  const Shot bare = load("", 1);
  const double depth = depth_quantile(Viewpoint(bare.scene()), bare.frame().picture(), 0.75, 10);
  const auto air = [&](double gain) { return fmt::format(kAir, 0.2 / depth, 3 * depth, gain); };
  const Shot trial = load(air(1), 1);
  Image whole = trial.make_output();
  Image light = trial.make_output();
  Image splash = trial.make_output();
  Job job;
  job.layers.light = light.mutable_view();
  job.layers.splash = splash.mutable_view();
  Renderer().render(trial.scene(), {}, whole.mutable_view(), job);
  if (brightness(light.view(), 0.95, 0) == 0)
    draft.doubt("no light reaches the air in view; open a window, or move a light");
  draft.text += air(0.3 / brightness(light.view(), 0.95, 0.3F)) +
                lights_of(model, file, has_plate ? 0 : 0.4 / brightness(splash.view(), 0.95, 1));
  return draft;
}

}  // namespace tyndall::io
