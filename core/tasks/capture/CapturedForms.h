#pragma once

#include "core/model/Plan.h"
#include "core/spool/Spool.h"
#include "core/toml/Value.h"

// From what OpenCL calls things to what a project does. Each function throws an Error for what a project cannot hold.

namespace kernlathe {

Sampler samplerFrom(const spool::SamplerForm& form);

Shape shapeOfImage(const spool::ImageForm& form);
bool isNormalizedImage(const spool::ImageForm& form);

/// The value for those bytes; unset if text cannot give every bit of its numbers.
std::optional<Value> exactValue(const Type& type, const std::byte* bytes);

/// For a parameter that does not take memory.
Value plainArgument(const Parameter& parameter, const spool::Argument& argument);

} // namespace kernlathe
