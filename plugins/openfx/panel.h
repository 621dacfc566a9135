// An effect's controls as the host's parameters.
#pragma once

#include "controls.h"
#include "ofx.h"

namespace tyndall::ofx {

class Panel {
 public:
  // Of a descriptor, or of an instance.
  Panel(Effect effect, ImageEffect* handle);

  void define() const;
  // Throws Error for a choice or a control of the node's own that is out of range. The shot checks the rest.
  [[nodiscard]] Values read(double time) const;
  // Greys out the controls that have no effect.
  void refresh(double time) const;

  // Of two or three numbers.
  void write(const std::string& key, const Value& value) const;
  // What is written between them is undone as one.
  void begin_edit(const char* name) const;
  void end_edit() const;

 private:
  [[nodiscard]] HostParameter* find(const std::string& name, PropertySet** properties = nullptr) const;
  [[nodiscard]] Values read_unchecked(double time) const;
  [[nodiscard]] Value read(const std::string& name, const Value& like, double time) const;

  Effect effect_;
  ParameterSet* set_ = nullptr;
};

}  // namespace tyndall::ofx
