#include "ui/theme.h"

#include <fontconfig/fontconfig.h>
#ifdef TYNDALL_HINTED_TEXT
#include <imgui_freetype.h>
#endif

#include <array>
#include <cmath>
#include <string>
#include <utility>

#include "tyndall/error.h"

namespace tyndall::viewer {
namespace {

constexpr std::array<float, 3> kTextSizes = {16, 16, 14};  // of each Type

float window_scale = 1;

// The system's nearest.
std::string font_file(const char* name) {
  FcPattern* pattern = FcNameParse(reinterpret_cast<const FcChar8*>(name));
  FcConfigSubstitute(nullptr, pattern, FcMatchPattern);
  FcDefaultSubstitute(pattern);
  FcResult result{};
  FcPattern* match = FcFontMatch(nullptr, pattern, &result);
  FcChar8* file = nullptr;
  if (match != nullptr) FcPatternGetString(match, FC_FILE, 0, &file);
  const std::string path = file == nullptr ? "" : reinterpret_cast<const char*>(file);
  FcPatternDestroy(match);
  FcPatternDestroy(pattern);
  if (path.empty()) throw Error("the system has no fonts; install one, such as Inter");
  return path;
}

void load_fonts() {
  // Latin, Greek and Cyrillic, and punctuation.
  static constexpr std::array<ImWchar, 9> kLetters = {0x20, 0x24F, 0x370, 0x4FF, 0x2010, 0x2026, 0x2212, 0x2212, 0};
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
#ifdef TYNDALL_HINTED_TEXT
  atlas.FontBuilderIO = ImGuiFreeType::GetBuilderForFreeType();
  atlas.FontBuilderFlags = ImGuiFreeTypeBuilderFlags_LightHinting;
#endif
  for (const Type type : {Type::regular, Type::strong, Type::small}) {
    const std::string file = font_file(type == Type::strong ? "Inter,sans-serif:semibold" : "Inter,sans-serif:regular");
    atlas.AddFontFromFileTTF(file.c_str(), font_size(type), nullptr, kLetters.data());
  }
}

void set_colors(ImGuiStyle& style) {
  const auto set = [&](std::initializer_list<ImGuiCol> places, ImU32 color) {
    for (const ImGuiCol place : places) style.Colors[place] = ImGui::ColorConvertU32ToFloat4(color);
  };
  set({ImGuiCol_Text}, kText);
  set({ImGuiCol_TextDisabled}, kDim);
  set({ImGuiCol_WindowBg}, kPanel);
  set({ImGuiCol_ChildBg, ImGuiCol_ScrollbarBg, ImGuiCol_BorderShadow, ImGuiCol_NavHighlight}, 0);
  set({ImGuiCol_MenuBarBg}, kBar);
  set({ImGuiCol_PopupBg, ImGuiCol_TitleBg, ImGuiCol_TitleBgActive}, kHeader);
  set({ImGuiCol_Border, ImGuiCol_Separator}, rgb(0x444449));
  set({ImGuiCol_FrameBg}, kField);
  set({ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive}, rgb(0x0F0F10));
  set({ImGuiCol_Button, ImGuiCol_Header, ImGuiCol_ScrollbarGrab}, kRaised);
  set({ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered, ImGuiCol_ScrollbarGrabHovered}, rgb(0x48484D));
  set({ImGuiCol_ButtonActive, ImGuiCol_HeaderActive, ImGuiCol_ScrollbarGrabActive}, rgb(0x56565C));
  set({ImGuiCol_CheckMark, ImGuiCol_PlotHistogram, ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive}, kAccent);
  set({ImGuiCol_TextSelectedBg}, faded(kAccent, 90));
  set({ImGuiCol_ModalWindowDimBg}, rgb(0, 130));
#if IMGUI_VERSION_NUM >= 19280
  set({ImGuiCol_CheckboxSelectedBg}, kField);
#endif
}

}  // namespace

void apply_theme(float scale) {
  window_scale = scale;
  load_fonts();
  ImGuiStyle& style = ImGui::GetStyle();
  set_colors(style);
  style.WindowPadding = {10, 8};
  style.FramePadding = {7, 3};
  style.ItemSpacing = {6, 4};
  style.ItemInnerSpacing = {6, 4};
  style.FrameRounding = style.GrabRounding = 3;
  style.PopupRounding = style.WindowRounding = 5;
  style.ScrollbarSize = 10;
  style.DisabledAlpha = 0.4F;
  style.ScaleAllSizes(scale);
}

float px(float length) { return std::round(length * window_scale); }

ImFont* font(Type type) { return ImGui::GetIO().Fonts->Fonts[std::to_underlying(type)]; }
float font_size(Type type) { return px(kTextSizes.at(std::to_underlying(type))); }

}  // namespace tyndall::viewer
