#include "panel.h"

#include <algorithm>
#include <cctype>

#include "host.h"
#include "io/text.h"

namespace tyndall::ofx {
namespace {

constexpr const char* kSwitch = "_on";  // ends the name of a number's switch

// "medium.noise.low.scale" is "Low scale" in the section "Noise".
std::string label_of(const Control& control) {
  std::vector<std::string> words = io::split(control.key, '.');
  const auto section = std::ranges::find(words, io::lower_case(control.info.section));
  if (section != words.end()) words.erase(words.begin(), section + 1);
  if (words.size() > 1 && words.front() == "light") words.erase(words.begin());
  std::string label;
  for (const std::string& word : words) label += (label.empty() ? "" : " ") + word;
  std::ranges::replace(label, '_', ' ');
  label[0] = static_cast<char>(std::toupper(label[0]));
  return label;
}

// A host may take a hint for a format.
std::string hint_of(const ParameterInfo& info) {
  std::string hint(info.help);
  for (std::size_t at = hint.find('%'); at != std::string::npos; at = hint.find('%')) hint.replace(at, 1, "percent");
  return info.unit.empty() ? hint : hint + " Unit: " + std::string(info.unit) + ".";
}

const char* type_of(const Control& control) {
  const Value& value = control.initial;
  if (std::holds_alternative<bool>(value)) return "OfxParamTypeBoolean";
  if (std::holds_alternative<int>(value)) return "OfxParamTypeInteger";
  if (std::holds_alternative<Choice>(value)) return "OfxParamTypeChoice";
  if (std::holds_alternative<std::string>(value)) return "OfxParamTypeString";
  if (std::holds_alternative<Pair>(value)) return "OfxParamTypeDouble2D";
  if (std::holds_alternative<Color>(value)) return control.info.spatial ? "OfxParamTypeDouble3D" : "OfxParamTypeRGB";
  return "OfxParamTypeDouble";
}

// Resolve has narrow ranges of its own for any that are left unsaid.
template <class Number>
void describe_numbers(const Properties& properties, const ParameterInfo& info, std::span<const Number> parts) {
  const auto held = [](double limit) { return static_cast<Number>(std::clamp(limit, -1e9, 1e9)); };
  for (int i = 0; i < std::ssize(parts); ++i) {
    properties.set("OfxParamPropDefault", parts[i], i);
    properties.set("OfxParamPropMin", held(info.range.min), i);
    properties.set("OfxParamPropMax", held(info.range.max), i);
    properties.set("OfxParamPropDisplayMin", held(info.slider.min), i);
    properties.set("OfxParamPropDisplayMax", held(info.slider.max), i);
  }
  if (std::is_integral_v<Number>) return;
  properties.set("OfxParamPropIncrement", (info.slider.max - info.slider.min) / 1000);
  properties.set("OfxParamPropDigits", 4);
}

void describe_value(const Properties& properties, const Control& control) {
  const Value& value = control.initial;
  if (const auto* number = std::get_if<double>(&value)) describe_numbers<double>(properties, control.info, {number, 1});
  if (const auto* whole = std::get_if<int>(&value)) describe_numbers<int>(properties, control.info, {whole, 1});
  if (const auto* pair = std::get_if<Pair>(&value)) describe_numbers<double>(properties, control.info, *pair);
  if (const auto* triple = std::get_if<Color>(&value)) describe_numbers<double>(properties, control.info, *triple);
  if (const auto* flag = std::get_if<bool>(&value)) properties.set("OfxParamPropDefault", *flag ? 1 : 0);
  if (const auto* choice = std::get_if<Choice>(&value)) {
    int index = 0;
    for (const std::string_view name : control.info.choices)
      properties.set("OfxParamPropChoiceOption", std::string(name), index++);
    properties.set("OfxParamPropDefault", static_cast<int>(choice->index));
  }
  if (control.is_file()) properties.set("OfxParamPropStringMode", "OfxParamStringIsFilePath");
  if (control.key == "shot.settings") properties.set("OfxParamPropStringMode", "OfxParamStringIsMultiLine");
  // Which controls are greyed out depends on these, and hosts disagree on how to animate a choice.
  if (std::holds_alternative<Choice>(value) || std::holds_alternative<bool>(value) ||
      std::holds_alternative<std::string>(value)) {
    properties.set("OfxParamPropAnimates", 0);
  }
}

}  // namespace

Panel::Panel(Effect effect, ImageEffect* handle) : effect_(effect) {
  check(suites().effects->parameters(handle, &set_), "the parameters");
}

void Panel::define() const {
  const auto add = [&](const char* type, const std::string& name, const std::string& label) {
    PropertySet* handle = nullptr;
    check(suites().parameters->define(set_, type, name.c_str(), &handle), "the parameter " + name);
    const Properties properties(handle);
    for (const char* kind : {"OfxPropLabel", "OfxPropShortLabel", "OfxPropLongLabel"}) properties.set(kind, label);
    properties.set("OfxParamPropScriptName", name);
    return properties;
  };
  std::string group;
  int groups = 0;
  for (const Control& control : controls_of(effect_)) {
    const std::string section(control.info.section);
    if (const std::string own = io::lower_case(section) + "_group"; own != group) {
      group = own;
      add("OfxParamTypeGroup", group, section).set("OfxParamPropGroupOpen", ++groups <= 2 ? 1 : 0);
    }
    if (control.switched) {
      const Properties toggle =
          add("OfxParamTypeBoolean", control.name() + kSwitch, "Set " + io::lower_case(label_of(control)));
      toggle.set("OfxParamPropParent", group);
      toggle.set("OfxParamPropHint", "Off, the number below is left out.");
      toggle.set("OfxParamPropAnimates", 0);
    }
    const Properties properties = add(type_of(control), control.name(), label_of(control));
    properties.set("OfxParamPropParent", group);
    properties.set("OfxParamPropHint", hint_of(control.info));
    describe_value(properties, control);
  }
}

HostParameter* Panel::find(const std::string& name, PropertySet** properties) const {
  HostParameter* parameter = nullptr;
  check(suites().parameters->find(set_, name.c_str(), &parameter, properties), name);
  return parameter;
}

Value Panel::read(const std::string& name, const Value& like, double time) const {
  HostParameter* const parameter = find(name);
  const auto get = [&](auto&... parts) { check(suites().parameters->value_at(parameter, time, &parts...), name); };
  Value value = like;
  int whole = 0;
  if (auto* number = std::get_if<double>(&value)) {
    get(*number);
  } else if (auto* pair = std::get_if<Pair>(&value)) {
    get((*pair)[0], (*pair)[1]);
  } else if (auto* triple = std::get_if<Color>(&value)) {
    get((*triple)[0], (*triple)[1], (*triple)[2]);
  } else if (std::holds_alternative<std::string>(value)) {
    const char* text = nullptr;
    get(text);
    value = std::string(io::trim(text == nullptr ? "" : text));
  } else {
    get(whole);
  }
  if (std::holds_alternative<int>(like)) return whole;
  if (std::holds_alternative<bool>(like)) return whole != 0;
  if (std::holds_alternative<Choice>(like)) return Choice{static_cast<std::size_t>(whole)};
  return value;
}

Values Panel::read_unchecked(double time) const {
  Values values;
  for (const Control& control : controls_of(effect_)) {
    const std::string name = control.name();
    if (control.switched && !std::get<bool>(read(name + kSwitch, false, time))) continue;
    values.all[control.key] = read(name, control.initial, time);
  }
  return values;
}

Values Panel::read(double time) const {
  Values values = read_unchecked(time);
  for (const Control& control : controls_of(effect_)) {
    if (!control.in_shot || std::holds_alternative<Choice>(control.initial))
      check_value(control.name(), values.all.at(control.key), control.info);
  }
  return values;
}

void Panel::refresh(double time) const {
  const Values values = read_unchecked(time);
  const auto enable = [&](const std::string& name, bool enabled) {
    PropertySet* properties = nullptr;
    if (find(name, &properties) != nullptr) Properties(properties).set("OfxParamPropEnabled", enabled ? 1 : 0);
  };
  for (const Control& control : controls_of(effect_)) {
    const bool live = applies(effect_, control, values);
    if (control.switched) enable(control.name() + kSwitch, live);
    enable(control.name(), live && values.all.contains(control.key));
  }
}

void Panel::write(const std::string& key, const Value& value) const {
  const std::string name = std::ranges::find(controls_of(effect_), key, &Control::key)->name();
  const auto set = [&](auto... parts) { check(suites().parameters->set_value(find(name), parts...), name); };
  if (const auto* pair = std::get_if<Pair>(&value)) std::apply(set, *pair);
  if (const auto* triple = std::get_if<Vector>(&value)) std::apply(set, *triple);
}

void Panel::begin_edit(const char* name) const { suites().parameters->begin_edit(set_, name); }
void Panel::end_edit() const { suites().parameters->end_edit(set_); }

}  // namespace tyndall::ofx
