#include "support/mixer.h"

#include "support/random.h"

namespace tyndall::test {
namespace {

class Mixer {
 public:
  explicit Mixer(unsigned seed) : random_(seed) {}

  void mix(Scene& scene) {
    Medium& medium = scene.medium;
    if (picks("noise")) medium.noise = {{random_.scale_between(0.5, 4), 1}, {0.2, random_.between(0, 0.5)}};
    if (picks("height")) medium.height = {UpAxis::y, random_.between(0, 2), random_.scale_between(1, 8)};
    if (picks("density")) medium.density = random_.between(0.2, 2);
    if (picks("anisotropy_mix")) medium.anisotropy_mix = random_.between(0, 1);
    if (picks("cloud")) add_volume(scene).density = random_.between(1, 6);
    if (picks("clearing")) add_volume(scene).clear = random_.between(0.5, 1);
    if (picks("holdout.softness")) scene.holdout.softness = random_.scale_between(0.2, 4);
    if (picks("no holdout", 0.1)) scene.holdout.enabled = false;
    for (Light& light : scene.lights) mix(light);
  }

  [[nodiscard]] const std::string& names() const { return names_; }

 private:
  bool picks(const char* name, double probability = 0.25) {
    if (!random_.chance(probability)) return false;
    names_.append(", ").append(name);
    return true;
  }

  Volume& add_volume(Scene& scene) {
    Volume& volume = scene.volumes.emplace_back();
    volume.shape = random_.one_of({VolumeShape::box, VolumeShape::sphere});
    volume.center = {random_.around(3), random_.between(0, 4), random_.between(-12, -5)};
    volume.size = {random_.between(3, 10), random_.between(3, 10), random_.between(3, 10)};
    volume.rotation = {random_.around(90), random_.around(90), random_.around(90)};
    volume.softness = random_.between(0.1, 1);
    return volume;
  }

  void mix(Light& light) {
    const double distance = length(column(light.matrix, 3) - Point{0, 1, -9});
    if (picks("falloff")) light.falloff = random_.between(0, 3);
    if (picks("reach")) light.reach = distance * random_.between(1.2, 3);
    if (picks("tint")) light.tint = {{1, 0.6, 0.2}, {0.1, 0.5, 1}, distance * random_.between(0.5, 2)};
    if (picks("near")) light.near = distance * random_.between(0.1, 0.6);
    if (picks("far")) light.far = distance * random_.between(1, 2);
    if (picks("anisotropy")) light.anisotropy = random_.around(0.8);
    if (picks("ambient")) light.ambient = random_.between(0, 0.5);
    if (picks("area_size")) light.area_size = random_.between(0, 0.5);
    if (picks("lens")) light.lens = random_.scale_between(0.02, 0.5);
    if (picks("bias")) light.bias = random_.around(0.2);
    if (picks("outside")) light.outside = Outside::lit;
    if (picks("soften", 0.15)) light.soften = random_.scale_between(0.02, 0.5);
    if (picks("soft source")) {
      light.radius = random_.scale_between(0.02, 0.4);
      light.angle = random_.scale_between(0.5, 4);
    }
  }

  Random random_;
  std::string names_;
};

}  // namespace

void mix_controls(Shot& shot, unsigned seed) {
  Mixer mixer(seed);
  mixer.mix(shot.scene);
  shot.name += mixer.names();
}

}  // namespace tyndall::test
