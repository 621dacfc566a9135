#include "io/tools/init.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "io/files.h"
#include "io/frames.h"
#include "io/originals.h"
#include "io/shot.h"
#include "io/tools/drafting.h"
#include "scene/table.h"

namespace tyndall::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kHeading =
    "# Render it with `tyndall render`, and try changes with --set or --wedge. `tyndall parameters` lists every key.\n"
    "# Paths are relative to this file. For a sequence, write #### in place of the frame number.\n\n";

constexpr std::string_view kAirAndLight = R"(
[world]
up = "{up}"  # keeps a light with a target level; judged from the camera, so correct it if need be

[medium]
extinction = {extinction:.3g}  # per scene unit; more is thicker air
anisotropy = 0.4  # above 0, the air is brightest looking toward the light

[medium.noise]  # drifts of dust; sizes are in scene units
low = {{ scale = {low:.3g}, strength = 0.6 }}
high = {{ scale = {high:.3g}, strength = 0.3 }}

[[light]]  # one of these for each light
name = "key"
type = "spot"
position = {position}  # above the frame and to its left
target = {target}
fov = 24  # degrees
edge_fade = 0.5
color = [1.0, 0.9, 0.72]
intensity = {intensity:.5g}  # at a distance of one scene unit
falloff = 1.2  # 2 is physical; less carries the beam farther
# shadow = {{ file = "key_depth.exr" }}  # a depth pass rendered from the light breaks the beam into rays
# cookie = {{ file = "gobo.png" }}  # and so does a picture for it to project
)";

template <class Number>
Number quantile(std::vector<Number> values, double share, Number otherwise) {
  if (values.empty()) return otherwise;
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

// Of a spread of pixels in `area`, the measures that are above 0.
template <class Measure>
std::vector<float> survey(const Rect& area, Measure measure) {
  std::vector<float> values;
  const int step = std::max(area.width / 200, 1);
  for (int y = area.y; y < area.y + area.height; y += step) {
    for (int x = area.x; x < area.x + area.width; x += step) {
      if (const float value = measure(x, y); value > 0 && value < kSkyDepth) values.push_back(value);
    }
  }
  return values;
}

class PlateDraft {
 public:
  explicit PlateDraft(const NewShot& request) : request_(request) {
    ImageFile plate = open(request.plate);
    const ImageFile depth = open(request.depth.empty() ? request.plate : request.depth);
    draft_.text = "[plate]\n";
    draft_.text += fmt::format("image = {}\nlayer = {}\n", toml_path(request.plate, request),
                               toml_string(plate.color(request.layer).label));
    if (request.depth.empty() && request.channel.empty() && !has_depth(plate.parts())) {
      throw Error(
          request.plate.string() +
          " has no depth channel; name one with --channel, or give a depth pass or the scene's model as --depth");
    }
    add_depth(depth);
    add_camera(plate, depth);
  }

  // With the air and a light.
  [[nodiscard]] Draft finished() const {
    const Shot bare(ShotSource(request_.path, draft_.text, {}), Pass::composite);
    const Viewpoint view(bare.scene());
    const Rect picture = bare.frame().picture();
    // The shaft stands among the nearer surfaces in the middle of the frame, so that some hide it and most do not.
    const Rect middle = {picture.x + picture.width / 4, picture.y + picture.height / 8, picture.width / 2 + 1,
                         picture.height * 3 / 4 + 1};
    const double depth = 0.9 * depth_quantile(view, middle, 0.25, 10);
    const auto point = [&](double u, double v) {
      return view.point_at({picture.x + u * picture.width, picture.y + v * picture.height, depth});
    };
    const double size = length(point(0, 0) - point(0, 1));
    const auto with_intensity = [&](double intensity) {
      return draft_.text +
             fmt::format(kAirAndLight, fmt::arg("up", likely_up(bare.scene()) == UpAxis::z ? "z" : "y"),
                         fmt::arg("extinction", 0.2 / std::max(depth, size)), fmt::arg("low", size / 5),
                         fmt::arg("high", size / 20), fmt::arg("position", toml_point(point(0.2, -0.3), size)),
                         fmt::arg("target", toml_point(point(0.55, 0.8), size)), fmt::arg("intensity", intensity));
    };

    // A trial render sets the exposure: about as bright as the plate's highlights.
    const Shot trial(ShotSource(request_.path, with_intensity(1), {}), Pass::light);
    Image light = trial.make_output();
    Job job;
    job.pass = Pass::light;
    Renderer().render(trial.scene(), {.quality = Quality::preview}, light.mutable_view(), job);
    const float wanted = std::clamp(brightness(bare.scene().plate.image, 0.95, 0), 0.25F, 0.6F);
    return {with_intensity(wanted / brightness(light.view(), 0.9, 1)), draft_.doubts};
  }

 private:
  static ImageFile open(const fs::path& path) {
    const std::vector<int> frames = frames_on_disk(path);
    return ImageFile(frames.empty() ? path : at_frame(path, frames.front()));
  }

  void add_depth(const ImageFile& file) {
    const Selection selection = on_behalf_of("--depth and --channel", [&] { return file.depth(request_.channel); });
    const DepthReading reading = file.kind_of(selection);
    if (reading.certainty != DepthReading::Certainty::known) draft_.doubt("the depth file " + reading.doubt);
    draft_.text += "depth = { ";
    if (!request_.depth.empty()) draft_.text += fmt::format("file = {}, ", toml_path(request_.depth, request_));
    draft_.text += "channel = " + toml_string(selection.label);
    // Left unsaid, a position pass is checked against the camera.
    if (reading.kind != DepthKind::position) {
      draft_.text += fmt::format(", kind = \"{}\"", kDepthKinds.at(static_cast<std::size_t>(reading.kind)));
    }
    if (!file.parts()[selection.part].channels[selection.channels.front()].encoding.floating)
      draft_.text += ", range = [1, 50]";
    draft_.text += " }\n";
  }

  void add_camera(const ImageFile& plate, const ImageFile& depth) {
    auto header = read_camera(plate.attributes(), plate.parts().front().frame);
    if (!header) header = read_camera(depth.attributes(), depth.parts().front().frame);
    draft_.text += "\n[camera]\n";
    if (header && header->fault.empty()) {
      draft_.text +=
          "# It comes from each frame's header. A `matrix`, a `position` or a .chan file as `from` would replace it.\n";
    } else {
      draft_.doubt(
          header ? "the header " + header->fault
                 : "the header has no camera, so this one is a stand-in; set the real pose and lens before adding "
                   "shadows");
      draft_.text += "position = [0, 0, 0]\nrotation = [0, 0, 0]  # or a `matrix`, or a .chan file as `from`\n";
    }
    if (header && header->fault.empty() && header->lens) return;
    if (header && !header->lens) draft_.doubt("the header has no lens; set camera.fov to the render's");
    draft_.text += "fov = 50  # horizontal, in degrees; or `focal` and `aperture`\n";
  }

  const NewShot& request_;
  Draft draft_;
};

}  // namespace

void Draft::doubt(const std::string& problem) {
  doubts.push_back(problem);
  text += "# CHECK: " + problem + "\n";
}

std::string toml_string(const std::string& text) {
  std::ostringstream stream;
  stream << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
  return stream.str();
}

// Only the folder is resolved: the name may be a pattern, or a link that is meant to be repointed.
std::string toml_path(const fs::path& path, const NewShot& request) {
  const fs::path folder = fs::proximate(fs::absolute(path).parent_path(), fs::absolute(request.path).parent_path());
  return toml_string((folder / path.filename()).lexically_normal().string());
}

std::string toml_point(Double3 point, double size) {
  const int decimals = std::clamp(3 - static_cast<int>(std::log10(size)), 0, 12);
  return fmt::format("[{0:.{3}f}, {1:.{3}f}, {2:.{3}f}]", point.x, point.y, point.z, decimals);
}

float brightness(const ImageView& image, double share, float otherwise) {
  return quantile(survey({0, 0, image.width, image.height}, [&](int x, int y) { return image.at(x, y)[1]; }), share,
                  otherwise);
}

float depth_quantile(const Viewpoint& view, const Rect& area, double share, float otherwise) {
  return quantile(survey(area, [&](int x, int y) { return view.depth(x, y); }), share, otherwise);
}

Draft draft_shot(const NewShot& request) {
  Draft draft = Model::is_model(request.plate) || Model::is_model(request.depth) ? draft_for_model(request)
                                                                                 : PlateDraft(request).finished();
  draft.text.insert(0, kHeading);
  return draft;
}

std::vector<std::string> init_shot(const NewShot& request) {
  check_writable(request.path);
  if (request.path.extension() != ".toml")
    throw Error(request.path.string() + " is to be a shot file; end its name in .toml");
  if (!request.overwrite && fs::exists(request.path)) {
    throw Error(request.path.string() + " exists; choose another name, or replace it with --force");
  }
  Originals originals;
  originals.add(std::array{request.plate, request.depth});
  originals.protect_from(request.path);
  const Draft draft = draft_shot(request);
  write_text_file(request.path, draft.text);
  return draft.doubts;
}

}  // namespace tyndall::io
