// Allocates in blendlane, and in another Rust static library.
#include <blendlane.h>

size_t other_digits(uint32_t number);

int main(void) {
    BlendlaneAccumulator *accumulator = NULL;
    const BlendlaneStatus status = blendlane_accumulator_create(BLENDLANE_KIND_F32, 9, &accumulator);
    const size_t digits = other_digits(12345);
    blendlane_accumulator_destroy(accumulator);
    return status != BLENDLANE_STATUS_OK || digits != 5;
}
