#include "host.h"

#include <new>

#include "tyndall/error.h"

namespace tyndall::ofx {
namespace {

Suites fetched;

}  // namespace

Properties::Properties(ImageEffect* effect) { check(fetched.effects->properties(effect, &set_), "the effect"); }

void Properties::set(const std::string& name, const std::string& value, int index) const {
  fetched.properties->set_string(set_, name.c_str(), index, value.c_str());
}
void Properties::set(const std::string& name, double value, int index) const {
  fetched.properties->set_double(set_, name.c_str(), index, value);
}
void Properties::set(const std::string& name, int value, int index) const {
  fetched.properties->set_int(set_, name.c_str(), index, value);
}
void Properties::set_pointer(const char* name, void* value) const {
  fetched.properties->set_pointer(set_, name, 0, value);
}

std::string Properties::text(const char* name) const {
  const char* value = nullptr;
  return fetched.properties->get_string(set_, name, 0, &value) == Status::ok && value != nullptr ? value : "";
}
double Properties::number(const char* name, int index, double otherwise) const {
  double value = 0;
  return fetched.properties->get_double(set_, name, index, &value) == Status::ok ? value : otherwise;
}
int Properties::whole(const char* name, int index) const {
  int value = 0;
  return fetched.properties->get_int(set_, name, index, &value) == Status::ok ? value : 0;
}
void* Properties::pointer(const char* name) const {
  void* value = nullptr;
  return fetched.properties->get_pointer(set_, name, 0, &value) == Status::ok ? value : nullptr;
}

const Suites& suites() { return fetched; }

bool fetch_suites(const Host& host) {
  const auto fetch = [&]<class Suite>(const Suite*& suite, const char* name, int version = 1) {
    suite = static_cast<const Suite*>(host.fetch_suite(host.properties, name, version));
  };
  fetched.host = Properties(host.properties);
  fetch(fetched.properties, "OfxPropertySuite");
  fetch(fetched.effects, "OfxImageEffectSuite");
  fetch(fetched.parameters, "OfxParameterSuite");
  fetch(fetched.threads, "OfxMultiThreadSuite");
  fetch(fetched.messages, "OfxMessageSuite");
  fetch(fetched.lasting_messages, "OfxMessageSuite", 2);
  fetch(fetched.draw, "OfxDrawSuite");
  // Some releases of Resolve offer the second version, and leave it empty.
  if (fetched.lasting_messages != nullptr && fetched.lasting_messages->set_persistent == nullptr)
    fetched.lasting_messages = nullptr;
  return fetched.properties != nullptr && fetched.effects != nullptr && fetched.parameters != nullptr;
}

bool host_is_resolve() { return fetched.host.text("OfxPropName").starts_with("DaVinciResolve"); }

void check(Status status, const std::string& what) {
  if (status == Status::out_of_memory) throw std::bad_alloc();
  if (status != Status::ok)
    throw Error("the host did not give " + what + "; its OpenFX status is " + std::to_string(static_cast<int>(status)));
}

bool post_error(ImageEffect* effect, const char* text) {
  const MessageSuite* lasting = fetched.lasting_messages;
  if (lasting != nullptr && lasting->set_persistent(effect, "OfxMessageError", "", "%s", text) == Status::ok)
    return true;
  if (fetched.messages != nullptr) fetched.messages->post(effect, "OfxMessageError", "", "%s", text);
  return false;
}

void clear_error(ImageEffect* effect) { fetched.lasting_messages->clear_persistent(effect); }

void post_note(ImageEffect* effect, const std::string& text) {
  if (fetched.messages != nullptr) fetched.messages->post(effect, "OfxMessageLog", "", "%s", text.c_str());
}

}  // namespace tyndall::ofx
