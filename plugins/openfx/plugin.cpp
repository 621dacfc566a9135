// The entry points, and every action but the render and the overlay's.
#include <array>
#include <mutex>
#include <new>

#include "clips.h"
#include "instance.h"
#include "io/threads.h"
#include "node_shot.h"
#include "panel.h"

namespace tyndall::ofx {
namespace {

#ifdef TYNDALL_WITH_CUDA
constexpr const char* kHasCuda = "true";
#else
constexpr const char* kHasCuda = "false";
#endif

// Nuke names nodes after the label, so it has no spaces.
struct Title {
  const char* label;
  const char* description;
};
constexpr auto kTitles = std::to_array<Title>({
    {"TyndallLight", "Adds volumetric light to a picture that has a depth pass."},
    {"TyndallRays", "Adds screen-space rays, which stream from what is bright in the picture."},
    {"TyndallBillboards", "Adds stylised beams, drawn as billboards."},
});

const Host* given_host = nullptr;

Status load() {
  // Our own TBB and OpenEXR are to start no threads.
  static std::once_flag once;
  std::call_once(once, io::set_threads, 1);
  return given_host != nullptr && fetch_suites(*given_host) ? Status::ok : Status::missing_host_feature;
}

void describe(Effect effect, const Properties& properties) {
  const Title& title = kTitles.at(static_cast<std::size_t>(effect));
  for (const char* kind : {"OfxPropLabel", "OfxPropShortLabel", "OfxPropLongLabel"}) properties.set(kind, title.label);
  properties.set("OfxPropPluginDescription", title.description);
  properties.set("OfxPropVersionLabel", TYNDALL_VERSION);
  properties.set("OfxImageEffectPluginPropGrouping", "Tyndall");
  properties.set("OfxImageEffectPropSupportedContexts", "OfxImageEffectContextGeneral", 0);
  properties.set("OfxImageEffectPropSupportedContexts", "OfxImageEffectContextFilter", 1);
  int count = 0;
  for (const char* depth : {"OfxBitDepthFloat", "OfxBitDepthHalf", "OfxBitDepthShort", "OfxBitDepthByte"})
    properties.set("OfxImageEffectPropSupportedPixelDepths", depth, count++);
  for (const char* ability : {"OfxImageEffectPropSupportsTiles", "OfxImageEffectPropSupportsMultiResolution",
                              "OfxImageEffectPropMultipleClipDepths", "OfxImageEffectPropSupportsMultipleClipPARs"}) {
    properties.set(ability, 1);
  }
  properties.set("OfxImageEffectPluginRenderThreadSafety", "OfxImageEffectRenderFullySafe");
  // Each tile repeats work on the whole frame, so the host is not to cut one up for its threads.
  properties.set("OfxImageEffectPluginPropHostFrameThreading", 0);
  properties.set("OfxImageEffectPropCudaRenderSupported", kHasCuda);
  properties.set("OfxImageEffectPropCudaStreamSupported", kHasCuda);
  auto* const overlay = reinterpret_cast<void*>(&overlay_entry);
  if (suites().draw != nullptr) properties.set_pointer("OfxImageEffectPluginPropOverlayInteractV2", overlay);
  properties.set_pointer("OfxImageEffectPluginPropOverlayInteractV1", overlay);
}

void set_box(const Properties& properties, const std::string& name, const Box& box) {
  int index = 0;
  for (const double part : {box.x1, box.y1, box.x2, box.y2}) properties.set(name, part, index++);
}

void forget_error(Instance& instance) {
  if (instance.shows_error.exchange(false)) clear_error(instance.handle);
}

Status act_on_instance(std::string_view action, ImageEffect* handle, PropertySet* in, const Properties& out) {
  Instance& instance = instance_of(handle);
  const Panel panel(instance.effect, handle);
  const auto time = [&] { return Properties(in).number("OfxPropTime"); };
  if (action == "OfxImageEffectActionRender") {
    render(instance, in);
    forget_error(instance);
  } else if (action == "OfxImageEffectActionGetRegionOfDefinition") {
    set_box(out, "OfxImageEffectPropRegionOfDefinition", region_read(handle, kSource, panel.read(time()), time()));
  } else if (action == "OfxImageEffectActionGetRegionsOfInterest") {
    const Values values = panel.read(time());
    for (const std::string clip : inputs_of(instance.effect))
      set_box(out, "OfxImageClipPropRoI_" + clip, region_read(handle, clip, values, time()));
  } else if (action == "OfxImageEffectActionGetClipPreferences") {
    out.set("OfxImageEffectFrameVarying", 1);
    out.set("OfxImageClipPropPAR_Output", Clip(handle, kSource, 0).pixel_aspect());
  } else if (action == "OfxActionInstanceChanged") {
    // Nuke renders nothing while an error stands.
    forget_error(instance);
    panel.refresh(time());
  } else {
    const std::scoped_lock lock(instance.mutex);
    instance.idle.clear();
  }
  return Status::ok;
}

Status act(Effect effect, std::string_view action, ImageEffect* handle, PropertySet* in, PropertySet* out) {
  if (action == "OfxActionLoad") return load();
  if (action == "OfxActionDescribe") {
    describe(effect, Properties(handle));
  } else if (action == "OfxImageEffectActionDescribeInContext") {
    define_clips(effect, handle);
    Panel(effect, handle).define();
  } else if (action == "OfxActionCreateInstance") {
    const Properties properties(handle);
    Panel(effect, handle).refresh(0);
    properties.set_pointer("OfxPropInstanceData", new Instance{effect, handle});
  } else if (action == "OfxActionDestroyInstance") {
    delete &instance_of(handle);
    Properties(handle).set_pointer("OfxPropInstanceData", nullptr);
  } else if (action == "OfxImageEffectActionRender" || action == "OfxImageEffectActionGetRegionOfDefinition" ||
             action == "OfxImageEffectActionGetRegionsOfInterest" ||
             action == "OfxImageEffectActionGetClipPreferences" || action == "OfxActionInstanceChanged" ||
             action == "OfxActionPurgeCaches") {
    return act_on_instance(action, handle, in, Properties(out));
  } else if (action != "OfxActionUnload") {
    return Status::unhandled;
  }
  return Status::ok;
}

Status fail(ImageEffect* effect, const char* cause) noexcept {
  PropertySet* properties = nullptr;
  if (effect == nullptr || !post_error(effect, cause) ||
      suites().effects->properties(effect, &properties) != Status::ok)
    return Status::failed;
  if (void* data = Properties(properties).pointer("OfxPropInstanceData"))
    static_cast<Instance*>(data)->shows_error = true;
  return Status::failed;
}

template <Effect Which>
Status entry(const char* action, const void* handle, PropertySet* in, PropertySet* out) noexcept {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the suites take it without the const.
  auto* const effect = static_cast<ImageEffect*>(const_cast<void*>(handle));
  try {
    return act(Which, action, effect, in, out);
  } catch (const std::bad_alloc&) {
    return Status::out_of_memory;
  } catch (const std::exception& cause) {
    return fail(effect, cause.what());
  } catch (...) {
    return fail(effect, "a library failed, and did not say why");
  }
}

template <Effect Which>
constexpr Plugin plugin(const char* identifier) {
  // Saved projects hold the major version. It changes only if they would no longer load.
  return {"OfxImageEffectPluginAPI", 1, identifier, 1, 0, [](Host* host) { given_host = host; }, entry<Which>};
}

constexpr std::array kPlugins = {plugin<Effect::light>("tyndall.light"), plugin<Effect::rays>("tyndall.rays"),
                                 plugin<Effect::billboards>("tyndall.billboards")};

}  // namespace

Instance& instance_of(ImageEffect* effect) {
  void* const data = Properties(effect).pointer("OfxPropInstanceData");
  if (data == nullptr) throw Error("the host has not created this instance");
  return *static_cast<Instance*>(data);
}

}  // namespace tyndall::ofx

int OfxGetNumberOfPlugins() { return tyndall::ofx::kPlugins.size(); }

const tyndall::ofx::Plugin* OfxGetPlugin(int index) {
  return index >= 0 && index < OfxGetNumberOfPlugins() ? &tyndall::ofx::kPlugins[index] : nullptr;
}
