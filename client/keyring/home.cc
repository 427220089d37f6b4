#include "client/keyring/home.h"

#include <utility>

#include "client/keyring/vault.h"

namespace nomen::keyring {

Home::Home(std::unique_ptr<Store> store)
    : store_(std::move(store)), vault_(std::make_unique<Vault>(*store_)) {}

Home::~Home() = default;

}  // namespace nomen::keyring
