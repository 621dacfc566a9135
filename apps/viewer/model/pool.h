#pragma once

#include <memory>
#include <mutex>
#include <vector>

namespace tyndall::viewer {

// Lends objects, which come back from any thread when their last owner goes. Touching a fresh frame of memory for the
// first time costs as much as showing it.
template <class T>
class Pool {
 public:
  // As its last user left it.
  std::shared_ptr<T> lend() {
    const std::scoped_lock lock(shelf_->mutex);
    if (shelf_->spares.empty()) shelf_->spares.push_back(std::make_unique<T>());
    T* const spare = shelf_->spares.back().release();
    shelf_->spares.pop_back();
    return {spare, [shelf = shelf_](T* returned) {
              std::unique_ptr<T> owner(returned);
              const std::scoped_lock returning(shelf->mutex);
              if (shelf->spares.size() < kMostSpares) shelf->spares.push_back(std::move(owner));
            }};
  }

 private:
  static constexpr std::size_t kMostSpares = 3;

  struct Shelf {
    std::mutex mutex;
    std::vector<std::unique_ptr<T>> spares;
  };
  std::shared_ptr<Shelf> shelf_ = std::make_shared<Shelf>();
};

}  // namespace tyndall::viewer
