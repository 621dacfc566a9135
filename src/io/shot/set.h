// What stands in a shot: its meshes, cards, openings, mattes and ground.
#pragma once

#include <memory>
#include <vector>

#include "io/shot/inputs.h"
#include "io/shot/shot_file.h"

namespace tyndall::io {

// What a set made for a scene.
struct SetImages {
  std::vector<SharedLayers> maps;
  std::shared_ptr<const SoftHoldout> holdout;
  std::vector<std::shared_ptr<const std::vector<Triangle>>> occluders;
};

// RGBA over its display window, with the matte in alpha. `prefix` is that of its keys.
SharedImage request_matte(Inputs& inputs, const std::string& prefix, const DepthSource& source, bool is_data);

// The steps are taken in order, and each throws InvalidParameter.
class Set {
 public:
  // Opens its files.
  Set(const Document& document, ShotFile& shot, Inputs& inputs, std::optional<int> frame, ShadowCache& cache);

  // Whether it can stand in for a depth pass.
  static bool has_surfaces(const ShotFile& shot) { return shot.setup.ground || !shot.meshes.empty(); }

  // Once the images are decoded, and the camera placed. If `casts_depth`, the scene's depth pass has only a size, and
  // is given its pixels.
  void place(bool casts_depth);
  [[nodiscard]] std::span<const Card> cards() const { return cards_; }
  [[nodiscard]] std::span<const Card> openings() const { return openings_; }

  // Gives the scene's lights their shadows, and its depth pass the mattes. A light may become several: `origins` has,
  // for each, its place in the shot file.
  SetImages cast(std::vector<std::size_t>& origins);

 private:
  void check_lights(const std::string& prefix, const std::string& lights) const;
  void check_openings();
  void request_mattes(const char* list, const std::vector<SheetSource>& sheets, Inputs& inputs);
  [[nodiscard]] Card dressed(Card card, const std::string& prefix, const SheetSource& source) const;
  [[nodiscard]] Casters casters_of(const Light& light) const;

  const Document& document_;
  ShotFile& shot_;
  std::vector<std::string>& notes_;
  Shadows shadows_;
  std::vector<std::vector<Instance>> meshes_;
  std::map<std::string, SharedImage> pictures_;  // by the prefix of their sheet
  std::vector<Card> cards_, openings_, mattes_;
};

}  // namespace tyndall::io
