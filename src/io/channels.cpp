#include "io/channels.h"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "io/text.h"
#include "tyndall/error.h"

namespace tyndall::io {
namespace {

// The name that compositors give to the channels outside any layer.
constexpr std::string_view kRootLayer = "rgba";

// A channel under a name that is unique in its file.
struct Labelled {
  std::string label;
  std::size_t part;
  std::size_t channel;
};

struct ColorLayer {
  std::string label;
  Selection selection;
};

bool is_any_of(std::string_view name, std::initializer_list<std::string_view> lower_case_names) {
  return std::ranges::find(lower_case_names, lower_case(name)) != lower_case_names.end();
}

template <class Item>
const Item* find_label(const std::vector<Item>& items, std::string_view label) {
  const auto found = std::ranges::find(items, label, &Item::label);
  return found == items.end() ? nullptr : &*found;
}

// The item that passes the test, if exactly one does.
template <class Item, class Test>
const Item* find_only(const std::vector<Item>& items, Test test) {
  return std::ranges::count_if(items, test) == 1 ? &*std::ranges::find_if(items, test) : nullptr;
}

template <class Item>
std::string list_labels(const std::vector<Item>& items) {
  std::vector<std::string> labels(items.size());
  std::ranges::transform(items, labels.begin(), &Item::label);
  return join(labels);
}

// After the first part, a channel with no layer, or whose name is taken, is known by its part's name too.
std::vector<Labelled> label_channels(std::span<const Part> parts) {
  std::vector<Labelled> all;
  for (std::size_t p = 0; p < parts.size(); ++p) {
    for (std::size_t c = 0; c < parts[p].channels.size(); ++c) {
      const std::string& name = parts[p].channels[c].name;
      const bool qualify = p > 0 && (parent_of(name).empty() || find_label(all, name) != nullptr);
      all.push_back({qualify ? parts[p].name + "." + name : name, p, c});
    }
  }
  return all;
}

// "Normal.Z" and "character.Z" are not depth, while "Depth.V" is.
bool is_named_depth(const Labelled& channel) {
  return is_any_of(channel.label, {"z", "pz", "depth"}) ||
         is_any_of(leaf_of(parent_of(channel.label)), {"z", "pz", "depth"});
}

std::optional<std::size_t> find_sibling(const std::vector<Labelled>& all, const Labelled& of,
                                        std::initializer_list<std::string_view> leaves) {
  const auto found = std::ranges::find_if(all, [&](const Labelled& other) {
    return other.part == of.part && parent_of(other.label) == parent_of(of.label) &&
           is_any_of(leaf_of(other.label), leaves);
  });
  return found == all.end() ? std::nullopt : std::optional(found->channel);
}

std::vector<ColorLayer> color_layers(const std::vector<Labelled>& all) {
  std::vector<ColorLayer> layers;
  for (const Labelled& first : all) {
    const auto green = find_sibling(all, first, {"g", "green"});
    const auto blue = find_sibling(all, first, {"b", "blue"});
    Selection selection{first.part, {}};
    if (is_any_of(leaf_of(first.label), {"r", "red"}) && green && blue) {
      selection.channels = {first.channel, *green, *blue};
    } else if ((first.label == "Y" && !green) || (all.size() == 1 && !is_named_depth(first))) {
      selection.channels.assign(3, first.channel);
    } else {
      continue;
    }
    if (const auto alpha = find_sibling(all, first, {"a", "alpha"}); alpha && *alpha != first.channel) {
      selection.channels.push_back(*alpha);
    }
    const std::string_view name = parent_of(first.label);
    layers.push_back({std::string(name.empty() ? kRootLayer : name), selection});
  }
  return layers;
}

const ColorLayer* main_layer(const std::vector<ColorLayer>& layers) {
  if (layers.size() == 1) return layers.data();
  if (const ColorLayer* root = find_label(layers, kRootLayer)) return root;
  return find_only(layers, [](const ColorLayer& layer) {
    return is_any_of(leaf_of(layer.label), {"combined", "beauty", "rgba", "rgb"});
  });
}

}  // namespace

Selection select_color(std::span<const Part> parts, const std::string& layer, const std::string& file) {
  const std::vector<Labelled> all = label_channels(parts);
  const std::vector<ColorLayer> layers = color_layers(all);
  if (layers.empty()) {
    throw Error(fmt::format("{} has no R, G, B or grey channels; its channels are {}", file, list_labels(all)));
  }
  if (const ColorLayer* found = layer.empty() ? main_layer(layers) : find_label(layers, layer)) return found->selection;
  if (layer.empty()) {
    throw Error(fmt::format("{} has several colour layers; set `layer` to one of {}", file, list_labels(layers)));
  }
  throw Error(fmt::format("{} has no colour layer \"{}\"; its layers are {}", file, layer, list_labels(layers)));
}

Selection select_depth(std::span<const Part> parts, const std::string& channel, const std::string& file) {
  const std::vector<Labelled> all = label_channels(parts);
  if (channel.empty()) {
    const Labelled* found = all.size() == 1 ? all.data() : find_only(all, is_named_depth);
    if (found != nullptr) return {found->part, {found->channel}};
    throw Error(fmt::format("{} has no one plain depth channel; set `channel` to one of {}", file, list_labels(all)));
  }

  const auto is_stored_as = [&](const Labelled& c) { return parts[c.part].channels[c.channel].name == channel; };
  const Labelled* found = find_label(all, channel);
  if (found == nullptr) found = find_only(all, is_stored_as);
  if (found != nullptr) return {found->part, {found->channel}};
  throw Error(fmt::format("{} has no channel \"{}\"; its channels are {}", file, channel, list_labels(all)));
}

}  // namespace tyndall::io
