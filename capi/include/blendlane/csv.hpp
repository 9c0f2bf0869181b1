// SPDX-License-Identifier: MIT OR Apache-2.0
// The CSV writer. Include blendlane.hpp instead.
#pragma once

#include "poses.hpp"

namespace blendlane {

enum class CsvFlags : BlendlaneCsvFlags {
    Time = BLENDLANE_CSV_FLAGS_TIME,
    ModelSpace = BLENDLANE_CSV_FLAGS_MODEL_SPACE,
    NoPositions = BLENDLANE_CSV_FLAGS_NO_POSITIONS,
    NoRotations = BLENDLANE_CSV_FLAGS_NO_ROTATIONS,
    O3deStyle = BLENDLANE_CSV_FLAGS_O3DE_STYLE,
};
constexpr CsvFlags operator|(CsvFlags first, CsvFlags second) {
    return CsvFlags(detail::number(first) | detail::number(second));
}

class CsvWriter : public detail::Object<BlendlaneCsvWriter, blendlane_csv_writer_destroy> {
  public:
    /// `skeleton` is empty for curves alone.
    Status create(const Skeleton &skeleton, CsvFlags flags, Span<const size_t> joints,
                  Span<const char *const> curves, BlendlaneWriteFn write, void *user) {
        return adopt_from(blendlane_csv_writer_create, skeleton, flags, joints, curves, write,
                          user);
    }
    Status write_row(double time, PoseRef pose, Span<const float> curves = {}) {
        return call(blendlane_csv_writer_write_row, time, pose, curves);
    }
    Status flush() { return call(blendlane_csv_writer_flush); }
};

} // namespace blendlane
