#pragma once

namespace holosum {

/// The axis of a model that points up. With kAuto, the one that its file's format names.
enum class UpAxis { kAuto, kY, kZ, kX, kMinusY, kMinusZ, kMinusX };

}  // namespace holosum
