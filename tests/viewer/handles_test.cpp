// What dragging does to a shot, for each way of placing a thing.
#include "model/handles.h"

#include "../io/fixture.h"
#include "model/placing.h"
#include "model/sections.h"

namespace tyndall::viewer {
namespace {

using testing::HasSubstr;

// The fixture's camera and wall, ten away.
const std::string kRoom =
    std::string(io::kShot).substr(0, std::string(io::kShot).find("[[light]]")) + "[world]\nup = 'y'\n";

class Handles : public io::InFolder {
 protected:
  Stage load(const std::string& text, int frame = 0) {
    return {io::ShotSource("shot.toml", text, {}), text, frame, cache_};
  }

  static Handle find(const Stage& stage, const std::string& name) {
    for (const Handle& handle : handles_of(stage, name.substr(0, name.find('.')), {})) {
      if (handle.name() == name) return handle;
    }
    throw Error("there is no handle " + name);
  }

  std::string dragged(const std::string& before, const std::string& name, Pair to, double push = 1, int frame = 0) {
    const Stage stage = load(before, frame);
    io::ShotText text("shot.toml", before);
    drag(text, stage, find(stage, name), to, push);
    return text.text();
  }

  static Pose pose_in(const Stage& stage) { return Pose(stage.shot.placed().lights.at(0).matrix); }
  static void expect_near(Double3 a, Double3 b) { EXPECT_LT(length(a - b), 3e-3) << a.x << " " << a.y << " " << a.z; }

 private:
  io::ShotCache cache_;
};

TEST_F(Handles, ALightIsAimedAndMovedInTheWayThatItIsPlaced) {
  io::write_text("light.chan", "0 1 2 -4 -20 0 0 25\n");
  const std::string at = "position = [1, 2, -4]\n";
  std::vector<std::pair<std::string, std::string>> ways = {
      {at + "target = [0, 0, -10]", "target"},
      {at + "rotation = [-20, 0, 0]", "rotation_order"},
      {at + "pan = 370\ntilt = 70", "pan = 405"},
      {at + "pan = 170\ntilt = -70", "tilt = -"},
      {at + "patch = [0.5, 0.5]", "patch"},
      {"matrix = [[0, -1, 0, 1], [1, 0, 0, 2], [0, 0, 1, -4], [0, 0, 0, 1]]", "matrix"},
      {"from = 'light.chan'", "fov = 25"}};
  for (const char* order : {"xyz", "xzy", "yxz", "yzx", "zxy", "zyx"})
    ways.emplace_back(at + "rotation = [-20, 5, 30]\nrotation_order = '" + order + "'", order);
  const std::string head = kRoom + "[[light]]\n";
  for (const auto& [way, kept] : ways) {
    SCOPED_TRACE(way);
    const std::string aimed = dragged(head + way, "light[0].aim", {0.25, 0.7});
    EXPECT_THAT(aimed, HasSubstr(kept));
    expect_near(pose_in(load(aimed)).position, {1, 2, -4});
    expect_near(pose_in(load(aimed)).forward, unit(Double3{-5, -4, -10} - Double3{1, 2, -4}));

    const Double3 lands = find(load(aimed), "light[0].aim").point;
    const Pose moved = pose_in(load(dragged(aimed, "light[0]", {0.75, 0.25}, 1.5)));
    expect_near(moved.position, {3, 3, -6});
    expect_near(moved.forward, unit(lands - moved.position));
  }
}

TEST_F(Handles, PanAndTiltFollowTheUpAxis) {
  const std::string shot = io::replaced(kRoom, "'y'", "'z'") + "[[light]]\nposition = [1, 2, -4]\ntilt = 10\n";
  expect_near(pose_in(load(dragged(shot, "light[0].aim", {0.25, 0.7}))).forward, unit(Double3{-6, -6, -6}));
}

TEST_F(Handles, ALightOutOfViewSwingsAboutWhereItLands) {
  const std::string shot = kRoom + "[[light]]\nposition = [0, 30, 30]\ntarget = [0, 0, -10]\n";
  const Handle lever = find(load(shot), "light[0]");
  EXPECT_EQ(lever.kind, Handle::Kind::lever);
  EXPECT_GT(lever.at[1], 0);
  const Pose swung = pose_in(load(dragged(shot, "light[0]", {0.9, 0.5})));
  EXPECT_NEAR(length(swung.position - Double3{0, 0, -10}), 50, 0.01);
  EXPECT_NEAR(swung.position.y, 0, 0.01);
  EXPECT_GT(swung.position.x, 10);
}

TEST_F(Handles, AKeyedLightGetsAKeyAtTheFrame) {
  const std::string shot =
      kRoom + "[[light]]\nposition = { keys = [[1, [0, 0, -4]], [9, [0, 2, -4]]] }\ntarget = [0, 0, -10]\n";
  EXPECT_THAT(dragged(shot, "light[0]", {0.75, 0.5}, 1, 5),
              HasSubstr("[[1, [0, 0, -4]], [5, [2, 0, -4]], [9, [0, 2, -4]]] }\ntarget = [0, 0, -10]"));
}

TEST_F(Handles, AWindowMovesAndResizes) {
  const std::string seen = kRoom +
                           "[[opening]]\ntop_left = [0.2, 0.2]\ntop_right = [0.4, 0.2]\nbottom_right = [0.4, "
                           "0.4]\nbottom_left = [0.2, 0.4]\n";
  EXPECT_THAT(dragged(seen, "opening[0].top_right", {0.45, 0.15}),
              HasSubstr("top_left = [0.2, 0.2]\ntop_right = [0.45, 0.15]"));
  EXPECT_THAT(dragged(seen, "opening[0]", {0.5, 0.4}), HasSubstr("top_left = [0.4, 0.3]\ntop_right = [0.6, 0.3]"));
  const std::string placed = kRoom + "[[opening]]\ncenter = [0, 0, -10]\n";
  EXPECT_THAT(dragged(placed, "opening[0]", {0.6, 0.5}), HasSubstr("center = [2, 0, -10]"));
  EXPECT_THAT(dragged(placed, "opening[0].top_right", {0.6, 0.3}), HasSubstr("size = [4, 8]"));
}

TEST_F(Handles, RaysGetACentreOrAnAngle) {
  const std::string shot = "render.method = 'radial'\nplate.image = 'plate.exr'\n[rays]\n";
  const Stage centred = load(dragged(shot + "origin = 'brightest'\n", "rays", {0.2, -0.1}));
  EXPECT_EQ(centred.shot.scene().radial.origin, RayOrigin::center);
  EXPECT_EQ(centred.shot.scene().radial.center, (Pair{0.2, -0.1}));
  EXPECT_EQ(load(dragged(shot + "angle = 10\n", "rays", {0.25, 0.75})).shot.scene().radial.angle, 225);
}

TEST_F(Handles, AFrustumEndsWhereTheLightLands) {
  const Stage stage =
      load(kRoom + "[[light]]\nposition = [0, 0, -5]\ntarget = [0, 0, -10]\nfov = 90\nshape = 'square'\n");
  const std::vector<Line> lines = frustum_lines(stage, 0);
  ASSERT_FALSE(lines.empty());
  double reach = 0;
  for (const Line& line : lines) reach = std::max({reach, line[0][0], line[1][0]});
  EXPECT_NEAR(reach, 0.75, 1e-6);
}

TEST_F(Handles, AFixedMapGivesWayToShadowsThatFollow) {
  io::write_exr_parts("map.exr", {{{{"Z", 5.F}}, io::plain_frame(8, 4)}});
  io::ShotText text("shot.toml", kRoom +
                                     "[[light]]\nposition = [0, 0, -5]\ntarget = [0, 1, -10]\nfov = 30\nshadow = { "
                                     "file = 'map.exr', kind = 'z' }\n");
  const Stage fixed = load(text.text());
  drop_fixed_map(text, fixed, "light[0]", true);
  EXPECT_THAT(text.text(), HasSubstr("shadow = { estimate = true }"));
  const Stage following = load(text.text());
  EXPECT_TRUE(following.shot.has_made_maps());
  expect_near(Frustum(following.shot.placed().lights[0]).point_at({1, 1, 5}),
              Frustum(fixed.shot.placed().lights[0]).point_at({1, 1, 5}));
}

TEST_F(Handles, WhatIsAddedLoadsAndHasAHandleInView) {
  const std::string unposed =
      "plate = { image = 'plate.exr', depth.kind = 'z' }\ncamera.focal = 18\n[[light]]\ntype = 'sun'\nin_picture = "
      "[0.5, 0.1]\n";
  for (const std::string& shot : {std::string(io::kShot), unposed}) {
    io::ShotText text("shot.toml", shot);
    std::vector<std::string> items;
    for (const LightType type : {LightType::spot, LightType::sun, LightType::point})
      items.push_back(add_light(text, load(text.text()), type));
    items.push_back(duplicate(text, items.front()));
    items.push_back(add_opening(text, load(text.text())));
    items.push_back(add_volume(text, load(text.text())));
    const Stage stage = load(text.text());
    EXPECT_EQ(stage.lamps.back().label, "spot_2");
    for (const std::string& item : items)
      EXPECT_THAT(find(stage, item).at, testing::Each(testing::AllOf(testing::Gt(0), testing::Lt(1)))) << item;
  }
}

TEST_F(Handles, ARigsFixturesBelongToItsTable) {
  io::write_text("cues.csv", "frame,name,x,y,z,tilt\n1,a,0,1,-5,0\n1,b,1,1,-5,0\n12,b,1,1,-5,20\n");
  const Stage stage =
      load(kRoom + "[[light]]\nrig = { file = 'cues.csv' }\n[[light]]\ntype = 'point'\nposition = [0, 0, -3]\n", 1);
  std::vector<std::string> lamps;
  lamps.reserve(stage.lamps.size());
  for (const Stage::Lamp& lamp : stage.lamps) lamps.push_back(lamp.label + " " + lamp.item);
  EXPECT_THAT(lamps, testing::ElementsAre("a light[0]", "light 1 light[1]", "b light[0]"));
  EXPECT_THAT(stage.cues, testing::ElementsAre(1, 12));
  EXPECT_EQ(handles_of(stage, "light[0]", {}).size(), 1);
}

TEST_F(Handles, ThePanelsHaveEveryKeyThatIsTyped) {
  std::string text;
  for (const io::Key& key : io::all_keys()) {
    if (std::ranges::count(io::kLists, key.name.substr(0, key.name.find('.'))) == 0) text += key.name + " = 0\n";
  }
  for (const std::string_view list : io::kLists) {
    text += "[[" + std::string(list) + "]]\n";
    for (const io::Key& key : io::all_keys()) {
      if (key.name.starts_with(std::string(list) + ".")) text += key.name.substr(list.size() + 1) + " = 0\n";
    }
  }
  io::write_text("all.toml", text);
  const OpenShot shot("all.toml");
  std::vector<Section> sections = sections_of(Page::scene, "", shot, nullptr);
  std::ranges::copy(sections_of(Page::setup, "", shot, nullptr), std::back_inserter(sections));
  for (const std::string_view list : io::kLists)
    std::ranges::copy(sections_of(Page::item, io::item_key(list, 0), shot, nullptr), std::back_inserter(sections));
  std::multiset<std::string> shown = {"camera.matrix"};
  std::set<std::string> titles;
  for (const Section& section : sections) {
    titles.insert(section.title);
    for (const Control& control : section.controls) shown.insert(control.schema->name);
  }
  for (const io::Key& key : io::all_keys()) EXPECT_EQ(shown.count(key.name), 1) << key.name;
  EXPECT_THAT(titles, testing::IsSupersetOf({"Look", "Quality", "Shadow", "Cone and Shaft", "Scattering", "Cookie",
                                             "Holdout", "Noise", "Haze", "Rays", "Billboards"}));
}

}  // namespace
}  // namespace tyndall::viewer
