// Shots with no shadow map: meshes, openings, mattes, relative depth, and rigs.
#include <cmath>
#include <numbers>

#include "fixture.h"

namespace tyndall::io {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pointwise;

constexpr const char* kAir = "[medium]\nextinction = 0.1\nfar = 1000\n";
constexpr const char* kCamera = "[world]\nup = 'y'\n[camera]\nposition = [0, 0, 0]\nrotation = [0, 0, 0]\nfov = 90\n";
constexpr const char* kSun = "[[light]]\nname = 'sun'\ntype = 'sun'\nposition = [0, 1, 0]\ntarget = [0, 0, 0]\n";

// A wall at depth 10, and a roof over depths 2 to 4.
constexpr const char* kRoom =
    "v -30 -30 -10\nv 30 -30 -10\nv 30 30 -10\nv -30 30 -10\nf 1 2 3 4\n"
    "v -9 3 -2\nv 9 3 -2\nv 9 3 -4\nv -9 3 -4\nf 5 6 7 8\n";

Image light_of(const Shot& shot) {
  Image image = shot.make_output();
  Job job;
  job.pass = Pass::light;
  Renderer().render(shot.scene(), shot.settings(), image.mutable_view(), job);
  return image;
}

float centre_of(const Shot& shot, int channel = 0) { return light_of(shot).view().at(kCentre, kCentre)[channel]; }

auto is_near(double want) { return testing::FloatNear(single(want), single(0.005 * want + 1e-9)); }
auto is_at(Vector want) { return Pointwise(DoubleNear(1e-3), want); }
Vector forward_of(const Light& light) { return to_vector(Pose(light.matrix).forward); }

Shot at_frame(int frame, const std::vector<Override>& overrides = {}) {
  ShotCache cache;
  return {ShotSource("shot.toml", overrides), Pass::light, frame, cache};
}

using Meshes = InFolder;

TEST_F(Meshes, GiveTheDepthAndTheShadows) {
  write_text("room.obj", kRoom);
  write_text("shot.toml", std::string("plate.size = [65, 65]\n[[mesh]]\nfile = 'room.obj'\n") + kAir + kCamera + kSun);
  EXPECT_THAT(centre_of(load()), is_near(gathered(10) - gathered(4) + gathered(2)));
  EXPECT_THAT(centre_of(load({"light.shadow.casters=false"})), is_near(gathered(10)));
  EXPECT_THAT(centre_of(load({"mesh.scale=0.5", "mesh.position=[0,0,-1]"})),
              is_near(gathered(6) - gathered(3) + gathered(2)));
  EXPECT_THAT(centre_of(load({"render.method=shadow_volume"})), is_near(gathered(10) - gathered(4) + gathered(2)));
  EXPECT_EQ(load({"render.method=shadow_volume"}).scene().lights[0].occluders.size(), 4);
  EXPECT_THAT(load_error({"render.method=shadow_volume", "light.angle=1"}),
              HasSubstr("light[0].angle: shadow volumes"));
  // A width gives a sun a picture, and no light outside it.
  EXPECT_THAT(centre_of(load({"light.width=12", "light.position=[0,9,0]"})),
              is_near(gathered(6) - gathered(4) + gathered(2)));
  EXPECT_THAT(load_error({"mesh.lights=moon"}), AllOf(HasSubstr("mesh[0].lights"), HasSubstr("\"moon\"")));
  EXPECT_THAT(load_error({"mesh.file=gone.obj"}), AllOf(HasSubstr("mesh[0].file"), HasSubstr("gone.obj")));
  EXPECT_THAT(run_tyndall("bench shot.toml --runs 1").out, HasSubstr("making-maps"));
}

TEST_F(Meshes, LeaveAPlatesOwnDepthAlone) {
  write_text("room.obj", replaced(kRoom, "f 1 2 3 4\n", ""));
  write_text("shot.toml",
             std::string("plate.image = 'plate.exr'\n[[mesh]]\nfile = 'room.obj'\n") + kAir + kCamera + kSun);
  EXPECT_THAT(centre_of(load()), is_near(gathered(10) - gathered(4) + gathered(2)));
}

TEST_F(Meshes, AreCastAgainOnlyWhenSomethingMoves) {
  write_text("room.obj", kRoom);
  write_text("shot.toml", std::string("plate.size = [65, 65]\n[[mesh]]\nfile = 'room.obj'\n") +
                              "position = { keys = [[2, [0, 0, 0]], [3, [0, 0, -1]]] }\n" + kAir + kCamera + kSun);
  const ShotSource source("shot.toml");
  ShotCache cache;
  const auto version = [&](int frame) {
    return Shot(source, Pass::light, frame, cache).scene().lights[0].zones.at(0).depth.version;
  };
  const std::uint64_t first = version(1);
  EXPECT_EQ(version(2), first);
  EXPECT_NE(version(3), first);
  EXPECT_THAT(centre_of(at_frame(3)), is_near(gathered(11) - gathered(5) + gathered(3)));
}

TEST_F(Meshes, GiveCamerasAndLightsByName) {
  write_text("scene.gltf", R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0, 1, 2, 3]}],
    "extensionsUsed": ["KHR_lights_punctual"],
    "extensions": {"KHR_lights_punctual": {"lights": [{"type": "spot", "intensity": 6830, "color": [1, 0.5, 0.25],
                                                       "spot": {"outerConeAngle": 0.5235988}}]}},
    "cameras": [{"type": "perspective", "perspective": {"yfov": 1.5707963, "znear": 0.1}}],
    "nodes": [{"name": "Wide", "camera": 0, "translation": [1, 2, 3]}, {"name": "Close", "camera": 0},
              {"name": "Key", "translation": [0, 0, 2], "extensions": {"KHR_lights_punctual": {"light": 0}}},
              {"mesh": 0, "translation": [0, 0, -6]}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "buffers": [{"byteLength": 36,
                 "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}]})");
  ASSERT_EQ(run_tyndall("init scene.gltf --force").status, 0);
  const Shot shot = load({"plate.size=[65,65]"});
  const Scene& scene = shot.scene();
  EXPECT_THAT(to_vector(Pose(scene.camera.matrix).position), is_at({1, 2, 3}));
  EXPECT_NEAR(scene.camera.aperture / scene.camera.focal, 2, 1e-5);
  EXPECT_THAT(scene.lights.at(0).color, is_at({1, 0.5, 0.25}));
  EXPECT_NEAR(scene.lights[0].intensity, 10, 1e-5);
  EXPECT_NEAR(scene.lights[0].fov, 60, 1e-3);
  EXPECT_GT(centre_of(shot), 0.01);
  EXPECT_THAT(run_tyndall("inspect scene.gltf").out, AllOf(HasSubstr("Wide, Close"), HasSubstr("Key")));
  EXPECT_THAT(load({"plate.size=9", "world.up=z"}).warnings({}), Contains(HasSubstr("has Y up")));
  ASSERT_EQ(run_tyndall("init plate.exr --depth scene.gltf -o over.toml").status, 0);
  EXPECT_EQ(Shot("over.toml", Pass::composite).scene().plate.image.width, kSide);
  EXPECT_EQ(load({"plate.size=9", "light.fov=20"}).scene().lights[0].fov, 20);
  EXPECT_THAT(load_error({"camera.node=Long"}),
              AllOf(HasSubstr("no camera \"Long\""), HasSubstr("\"Wide\", \"Close\"")));
}

using LivePlate = InFolder;

// A window 2 wide and 1 high in the wall x = -3, from depth 4 to 6, and a floor at -2.
constexpr const char* kWindow = R"(
[ground]
height = -2
[[opening]]
top_left = [0.125, 0.25]
top_right = [0.25, 0.3333333333]
bottom_right = [0.25, 0.4166666667]
bottom_left = [0.125, 0.375]
size = 2
[[light]]
type = "sun"
corner = "top_left"
patch = [0.625, 0.75]
)";

TEST_F(LivePlate, NeedsOnlyACameraAGroundAndAnOpening) {
  write_text("shot.toml", std::string("plate.size = [65, 65]\n") + kAir + kCamera + kWindow);
  // From the corner (-3, 2, -4) to (1, -2, -4). At x = 0 the shaft is from y = -2 to -1, and 4 to 6 deep.
  const auto expect_shaft = [](const Shot& shot) {
    EXPECT_THAT(forward_of(shot.scene().lights[0]), is_at({std::sqrt(0.5), -std::sqrt(0.5), 0}));
    const Image light = light_of(shot);
    const double slope = 2. * 10 / kSide;
    const double length = std::hypot(1, slope);
    EXPECT_THAT(*light.view().at(kCentre, kCentre + 10), is_near(gathered(6 * length) - gathered(4 * length)));
    EXPECT_EQ(*light.view().at(kCentre, kCentre), 0);
  };
  expect_shaft(load());
  expect_shaft(load({"opening.distance=5"}));
  EXPECT_THAT(load_error({"light.patch=[0.5,0.2]"}), HasSubstr("above the horizon"));
  EXPECT_THAT(load_error({"opening.top_left=[0.9,0.9]"}), HasSubstr("in order"));

  write_text("shot.toml", replaced(read_text("shot.toml"), "size = 2\n", ""));
  EXPECT_THAT(load_error(), HasSubstr("opening[0].distance: is missing"));
  const auto wall = [](int x, int y) {
    const float u = 2 * (static_cast<float>(x) + 0.5F) / 1300 - 1;
    const float v = 1 - 2 * (static_cast<float>(y) + 0.5F) / 1300;
    return std::min({u < 0 ? -3 / u : 9, v < 0 ? -2 / v : 9, 9.F});
  };
  write_exr_parts("wall.exr", {{.planes = {{"Z", wall}}, .frame = plain_frame(1300, 1300)}});
  EXPECT_THAT(forward_of(load({"plate.depth.file=wall.exr"}, Pass::light).scene().lights[0]),
              Pointwise(DoubleNear(5e-3), Vector{std::sqrt(0.5), -std::sqrt(0.5), 0}));
  EXPECT_THAT(load({"plate.depth.file=wall.exr", "opening.size=3"}, Pass::light).warnings({}),
              Contains(HasSubstr("at a depth of 7.5, and the depth pass has its wall at 5")));
}

TEST_F(LivePlate, ALampInsideTheRoomIgnoresItsWindows) {
  write_text("shot.toml",
             std::string(kShot) + "[[opening]]\ncenter = [0, 3, -4.5]\nrotation = [90, 0, 0]\nsize = [9, 1]\n");
  EXPECT_THAT(centre_of(load()), is_near(0.005076));
  EXPECT_THAT(centre_of(load({"opening.color=[1,0.5,0]"}), 1), is_near(0.002538));
  EXPECT_TRUE(load({"light.type=point", "light.position=[0,2,-4]"}).scene().lights[0].zones.empty());
  EXPECT_FALSE(load({"light.type=point", "light.position=[0,4,-4]"}).scene().lights[0].zones.empty());
}

TEST_F(LivePlate, AMatteHoldsOutAndCastsAShadow) {
  write_exr("matte.exr", {{"A", 0.25F}});
  write_text("shot.toml", std::string(kShot) + "[[matte]]\nfile = 'matte.exr'\ndistance = 2\n");
  EXPECT_THAT(centre_of(load({"light.shadow.casters=false"})), is_near(0.25 * gathered(2) + 0.75 * gathered(10)));
  // From ahead and 45 degrees up, it shades the ray's last 2 units before it.
  const Shot backlit = load({"world.up=y", "light.position=[0,1,-1]", "light.target=[0,0,0]"});
  EXPECT_THAT(centre_of(backlit), is_near(0.75 * gathered(2) + 0.75 * (gathered(10) - gathered(2))));
  write_exr("matte.exr",
            {{"R", 1}, {"G", 1}, {"B", 1}, {"A", 1}, {"mask.a", [](int x, int) { return x < 9 ? 1 : 0; }}});
  EXPECT_THAT(centre_of(load({"light.shadow.casters=false"})), is_near(gathered(2)));
  EXPECT_THAT(centre_of(load({"light.shadow.casters=false", "matte.channel=mask.a"})), is_near(gathered(10)));
}

TEST_F(LivePlate, EstimatedDepthDoesNotBreathe) {
  // The anchors are on the middle row, 20 pixels to each side.
  const double slant = std::hypot(1, 40. / kSide);
  const auto depth = [](int x, int y) { return y < 5 ? 1e30F : 2 + 0.25F * static_cast<float>(x); };
  write_exr("true.exr", {{"Z", depth}});
  const std::string rest = std::string(kAir) + "[camera]\nfocal = 18\n[[light]]\ntype = 'sun'\nin_picture = [0.2, 0]\n";
  write_text("shot.toml", "plate.depth.file = 'true.exr'\n" + rest);
  const Image want = light_of(at_frame(1));
  const auto anchor = [&](int x) {
    return "[[anchor]]\nat = [" + std::to_string((x + 0.5) / kSide) +
           ", 0.5]\ndistance = " + std::to_string(depth(x, 9) * slant) + "\n";
  };
  write_text("shot.toml", "plate.depth.file = 'guess.#.exr'\n" + rest + anchor(12) + anchor(52));
  for (int frame = 1; frame <= 4; ++frame) {
    const auto drift = static_cast<float>(std::pow(1.2, frame));
    // The last has sky at 0, as Depth Anything's has.
    write_exr("guess." + std::to_string(frame) + ".exr",
              {{"Y", [&](int x, int y) {
                  return frame == 4 && y < 5 ? 0 : 3 * drift / depth(x, y) + (frame == 4 ? -0.2F : 0.3F / drift);
                }}});
    const Image got = light_of(at_frame(frame));
    for (std::size_t i = 0; i < want.pixels.size(); ++i)
      ASSERT_NEAR(got.pixels[i], want.pixels[i], 0.01 * want.pixels[i]) << frame;
  }
  const auto grey = [&](int x, int y) { return 1 / depth(x, y); };
  write_exr("grey.exr", {{"R", grey}, {"G", grey}, {"B", grey}});
  EXPECT_THAT(centre_of(at_frame(1, {{"plate.depth.file=grey.exr", ""}})), is_near(*want.view().at(kCentre, kCentre)));
  write_exr("grey.exr", {{"R", grey}, {"G", 0.5F}, {"B", grey}});
  EXPECT_THAT(load_error({"plate.image=plate.exr", "plate.depth.file=grey.exr"}), HasSubstr("false colour"));
  EXPECT_THAT(load_error({"plate.image=plate.exr", "anchor.1.distance=1"}), HasSubstr("other order"));
  EXPECT_THAT(load_error({"plate.image=plate.exr", "anchor.1.at=[2,0]"}),
              HasSubstr("two anchors must be in the picture"));
}

class Rigs : public InFolder {
 protected:
  static void write_rig(const std::string& table) {
    write_text("cues.csv", table);
    write_text("shot.toml",
               std::string("plate.image = 'plate.exr'\n") + kAir + kCamera +
                   "[[light]]\nrig = { file = 'cues.csv' }\nintensity = 7\nfov = 12\ntarget = [0, 0, 0]\n");
  }
};

TEST_F(Rigs, EachFixtureFollowsItsOwnRows) {
  write_rig(
      "frame,name,x,y,z,pan,tilt,target_x,target_y,target_z,zoom,colour,dimmer,gobo,gobo_rotation,cue\n"
      "1,left,-2,5,-6,0,0,,,,10,#ff8000,1,dots,0,opening\n"
      "1,right,2,5,-6,,,2,5,0,,,50%,plate.exr,,\n"
      "3,left,,,,90,180,,,,20,,0,open,90,\"verse, first\"\n");
  const Shot shot = at_frame(2);
  const Light& left = shot.scene().lights.at(0);
  const Light& right = shot.scene().lights.at(1);
  EXPECT_EQ(right.name, "right");
  EXPECT_THAT(to_vector(Pose(left.matrix).position), is_at({-2, 5, -6}));
  EXPECT_THAT(forward_of(left), is_at({-std::sqrt(0.5), 0, -std::sqrt(0.5)}));
  EXPECT_THAT(forward_of(right), is_at({0, 0, 1}));
  EXPECT_THAT(left.color, is_at({1, 0.2159, 0}));
  EXPECT_THAT((std::array{left.fov, right.fov, left.dimmer, right.dimmer, left.cookie.rotation, right.intensity}),
              ElementsAre(15, 12, 0.5, 0.5, 45, 7));
  EXPECT_EQ(left.cookie.image.data, gobo_image(Gobo::dots).data);
  EXPECT_EQ(right.cookie.image.width, kSide);
  EXPECT_TRUE(at_frame(9).scene().lights[0].cookie.image.empty());
  EXPECT_THAT(shot.warnings({}), Contains(HasSubstr("\"cue\" is not used")));
  EXPECT_THAT(forward_of(at_frame(2, {{"world.up=z", ""}}).scene().lights[0]),
              is_at({-std::sqrt(0.5), std::sqrt(0.5), 0}));

  const Shot set = at_frame(2, {{"light.fov=30", ""}, {"light.right.dimmer=0", ""}});
  EXPECT_EQ(set.scene().lights[0].fov, 30);
  EXPECT_EQ(set.scene().lights[1].dimmer, 0);
}

TEST_F(Rigs, ASpreadsheetsTableReadsTheSame) {
  write_rig("\xEF\xBB\xBFName;X (m);Y (m);Z (m);Dimmer\r\n\"Spot \"\"1\"\"; left\";-2,5;5;-6;0,5\r\n;;;;\r\n");
  const Shot shot = load();
  ASSERT_EQ(shot.scene().lights.size(), 1);
  EXPECT_THAT(to_vector(Pose(shot.scene().lights[0].matrix).position), is_at({-2.5, 5, -6}));
  EXPECT_EQ(shot.scene().lights[0].dimmer, 0.5);
  write_rig("# the front truss\nname,x,y,z\n#1,0,5,0\n# spare, unused\n");
  EXPECT_EQ(load().scene().lights.at(0).name, "#1");
  write_rig("name,x,y,z,tilt (rad)\na,0,5,0,1\n");
  EXPECT_THAT(load_error(), HasSubstr("in degrees"));
}

TEST_F(Rigs, AFaultNamesItsLine) {
  for (const auto& [row, fault] : {std::pair("1,b,1,1,1,255,dots", "dimmer: 255 is out of range"),
                                   {"1,b,1,,1,1,dots", "a value is missing"},
                                   {"1,b,1,1,1,1,stars", "\"stars\""},
                                   {"1,,1,1,1,1,dots", "name is missing"},
                                   {"2,aa,,,,1,dots", "aa has no x, y and z"},
                                   {"1,a,1,1,1,1,dots", "on line 2 too"}}) {
    write_rig(std::string("frame,name,x,y,z,dimmer,gobo\n1,a,0,5,0,1,dots\n") + row + "\n");
    EXPECT_THAT(load_error(), AllOf(HasSubstr("cues.csv:3"), HasSubstr(fault)));
  }
}

TEST(Gobos, EachHasItsPattern) {
  // The holes that a line crosses: across the middle, down it, and round a ring.
  const auto holes = [](Gobo gobo, double x_reach, double y_reach, bool ring) {
    const ImageView image = gobo_image(gobo);
    int count = 0;
    bool open = ring;
    for (int i = 0; i < 1000; ++i) {
      const double x = x_reach * (ring ? std::cos(i * std::numbers::pi / 500 - 0.01) : i / 500. - 1);
      const double y = y_reach * (ring ? std::sin(i * std::numbers::pi / 500 - 0.01) : i / 500. - 1);
      const bool now =
          *image.at(static_cast<int>((x + 1) / 2 * image.width), static_cast<int>((y + 1) / 2 * image.height)) > 0.5F;
      count += now && !open ? 1 : 0;
      open = now;
    }
    return count;
  };
  EXPECT_EQ(holes(Gobo::blinds, 0.9, 0, false), 1);
  EXPECT_EQ(holes(Gobo::blinds, 0, 0.9, false), 7);
  EXPECT_EQ(holes(Gobo::dots, 0.78, 0.78, true), 12);
  EXPECT_EQ(holes(Gobo::spokes, 0.6, 0.6, true), 8);
  EXPECT_GT(holes(Gobo::leaves, 0.7, 0.7, true), 4);
}

}  // namespace
}  // namespace tyndall::io
