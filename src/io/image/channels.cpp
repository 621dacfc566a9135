#include "io/image/channels.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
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

bool is_name_of_depth(std::string_view name) {
  const std::string lower = lower_case(name);
  return is_any_of(name, {"z", "pz", "depth", "depth_z"}) || lower.ends_with("zdepth") ||
         lower.ends_with("worlddepth") || lower.ends_with("scenedepth");
}

// "Normal.Z" and "character.Z" are not depth, while "Depth.V" is. Of a layer of grey, the red channel stands for all.
bool is_named_depth(const Labelled& channel) {
  const std::string_view layer = leaf_of(parent_of(channel.label));
  if (layer.empty()) return is_name_of_depth(channel.label);
  return is_name_of_depth(layer) &&
         !is_any_of(leaf_of(channel.label), {"g", "green", "b", "blue", "a", "alpha", "zback"});
}

bool is_named_position(const Selection& layer) {
  const std::string name = lower_case(leaf_of(layer.label));
  return is_any_of(name, {"p", "pw", "pworld", "p_world", "position", "pos"}) || name.ends_with("worldposition");
}

std::optional<std::size_t> find_sibling(const std::vector<Labelled>& all, const Labelled& of,
                                        std::initializer_list<std::string_view> leaves) {
  const auto found = std::ranges::find_if(all, [&](const Labelled& other) {
    return other.part == of.part && parent_of(other.label) == parent_of(of.label) &&
           is_any_of(leaf_of(other.label), leaves);
  });
  return found == all.end() ? std::nullopt : std::optional(found->channel);
}

std::vector<Selection> color_layers(const std::vector<Labelled>& all) {
  std::vector<Selection> layers;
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
    selection.label = name.empty() ? kRootLayer : name;
    layers.push_back(selection);
  }
  return layers;
}

std::vector<Selection> vector_layers(const std::vector<Labelled>& all) {
  std::vector<Selection> layers;
  for (const Labelled& first : all) {
    const auto y = find_sibling(all, first, {"y", "g", "green"});
    const auto z = find_sibling(all, first, {"b", "blue"});
    const auto last = is_any_of(leaf_of(first.label), {"x"}) ? find_sibling(all, first, {"z"}) : z;
    if (!is_any_of(leaf_of(first.label), {"x", "r", "red"}) || !y || !last) continue;
    const std::string_view name = parent_of(first.label);
    layers.push_back({first.part, {first.channel, *y, *last}, std::string(name.empty() ? kRootLayer : name)});
  }
  return layers;
}

const Selection* main_layer(const std::vector<Selection>& layers) {
  if (layers.size() == 1) return layers.data();
  if (const Selection* root = find_label(layers, kRootLayer)) return root;
  return find_only(layers, [](const Selection& layer) {
    return is_any_of(leaf_of(layer.label), {"combined", "beauty", "rgba", "rgb", "ci"});
  });
}

}  // namespace

Selection select_color(std::span<const Part> parts, const std::string& layer, const std::string& file) {
  const std::vector<Labelled> all = label_channels(parts);
  const std::vector<Selection> layers = color_layers(all);
  if (layers.empty()) {
    throw Error(fmt::format("{} has no R, G, B or grey channels; its channels are {}", file, list_labels(all)));
  }
  if (const Selection* found = layer.empty() ? main_layer(layers) : find_label(layers, layer)) return *found;
  if (layer.empty()) {
    throw Error(fmt::format("{} has several colour layers; set `layer` to one of {}", file, list_labels(layers)));
  }
  throw Error(fmt::format("{} has no colour layer \"{}\"; its layers are {}", file, layer, list_labels(layers)));
}

Selection select_depth(std::span<const Part> parts, const std::string& channel, const std::string& file) {
  const std::vector<Labelled> all = label_channels(parts);
  const auto select = [](const Labelled& one) { return Selection{one.part, {one.channel}, one.label}; };
  const std::vector<Selection> vectors = vector_layers(all);
  if (channel.empty()) {
    std::vector<Labelled> named = all;
    if (all.size() > 1) std::erase_if(named, [](const Labelled& one) { return !is_named_depth(one); });
    if (named.size() == 1) return select(named.front());
    // V-Ray's element beside a true Z is only a picture of it.
    const auto is_picture = [](const Labelled& one) { return lower_case(parent_of(one.label)).ends_with("zdepth"); };
    if (const Labelled* plain = find_only(named, std::not_fn(is_picture))) return select(*plain);
    if (!named.empty()) {
      throw Error(fmt::format("{} has several depth channels; set `channel` to one of {}", file, list_labels(named)));
    }
    if (const Selection* position = find_only(vectors, is_named_position)) return *position;
    throw Error(fmt::format("{} has no depth channel; name another `file`, or set `channel` to one of {}", file,
                            list_labels(all)));
  }

  const auto is_stored_as = [&](const Labelled& c) { return parts[c.part].channels[c.channel].name == channel; };
  const Labelled* found = find_label(all, channel);
  if (found == nullptr) found = find_only(all, is_stored_as);
  if (found != nullptr) return select(*found);
  if (const Selection* layer = find_label(vectors, channel); layer != nullptr && is_named_position(*layer))
    return *layer;
  throw Error(fmt::format("{} has no channel \"{}\"; its channels are {}", file, channel, list_labels(all)));
}

bool has_depth(std::span<const Part> parts) {
  const std::vector<Labelled> all = label_channels(parts);
  return std::ranges::any_of(all, is_named_depth) || std::ranges::any_of(vector_layers(all), is_named_position);
}

Selection select_position(std::span<const Part> parts, const std::string& layer, const std::string& file) {
  const std::vector<Selection> vectors = vector_layers(label_channels(parts));
  if (vectors.empty()) throw Error(fmt::format("{} has no layer of three channels, which a position needs", file));
  const Selection* only = vectors.size() == 1 ? vectors.data() : find_only(vectors, is_named_position);
  if (const Selection* found = layer.empty() ? only : find_label(vectors, layer)) return *found;
  throw Error(
      fmt::format("set `channel` to the layer of {} that holds positions: one of {}", file, list_labels(vectors)));
}

}  // namespace tyndall::io
