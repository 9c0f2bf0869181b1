// SPDX-License-Identifier: MIT OR Apache-2.0
//
// blendlane for C++17: owning types, typed values and enums, and views, over the C interface. It
// throws nothing, allocates nothing and needs no RTTI. Each method is the C function of the same
// name, which blendlane.h documents: `Plan::run` is `blendlane_plan_run`.
//
// An object starts empty. `create` fills it, and leaves it as it was on failure. Any other call on
// an empty object is refused.
#pragma once

#include "blendlane/channels.hpp"
#include "blendlane/character.hpp"
#include "blendlane/csv.hpp"
#include "blendlane/graph.hpp"
