// Loads a pack, animates a crowd, and rolls it back as a networked game does: it plays ahead on a
// guess, then restores a snapshot and plays those frames again with the true input. All of the
// library's memory comes from the engine. rollback.rs plays straight through, to the same checksum.
//
// Usage: rollback PACK, where PACK has clips named walk and run, with root motion.
#include <blendlane.hpp>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <new>
#include <string>
#include <vector>

namespace bl = blendlane;

constexpr size_t crowd_size = 50, gaits = 2;
constexpr int frames = 240, latency = 8;

static void check(bl::Status status) {
    if (!status.ok()) {
        std::fprintf(stderr, "blendlane: %s\n", status.message());
        std::exit(1);
    }
}

// What every character shares.
struct Assets {
    bl::Pack pack;
    bl::Skeleton skeleton;
    bl::PackedClip clips[gaits];
    bl::sync::Track tracks[gaits];
    bl::BlendSpace speeds;
    size_t joint_count = 0;

    explicit Assets(const std::string &file) {
        check(pack.load(file.data(), file.size()));
        check(pack.skeleton(skeleton));
        check(skeleton.joint_count(joint_count));
        check(speeds.create(1, {1.2f, 3.2f}));
        for (size_t gait = 0, index = 0; gait < gaits; gait++) {
            check(pack.find(gait == 0 ? "walk" : "run", index));
            check(pack.clip(index, clips[gait]));
            check(pack.create_track(index, tracks[gait]));
        }
    }
};

// All that one character keeps from frame to frame.
struct Walker {
    bl::sync::Group feet;
    bl::sync::ClipId ids[gaits] = {};
    bl::RootStep placement;

    explicit Walker(const Assets &assets) {
        check(feet.create());
        for (size_t gait = 0; gait < gaits; gait++) {
            check(feet.join(assets.tracks[gait], false, 1, ids[gait]));
        }
    }

    void copy_from(const Walker &source) {
        check(feet.copy_from(source.feet));
        std::memcpy(ids, source.ids, sizeof ids);
        placement = source.placement;
    }

    // Plays one frame at `speed`, and writes the layers that show it.
    void advance(const Assets &assets, float speed, bl::Layer *layers) {
        float weights[gaits];
        check(assets.speeds.weights({speed}, weights));
        for (size_t gait = 0; gait < gaits; gait++) {
            check(feet.set_weight(ids[gait], weights[gait]));
        }
        check(feet.step(1.0 / 60));

        bl::RootStep strides[gaits], stride;
        for (size_t gait = 0; gait < gaits; gait++) {
            const bl::PackedClip &clip = assets.clips[gait];
            bl::sync::Step step;
            check(feet.last_step(ids[gait], {}, step));
            check(clip.root_motion.step(step.start, step.start + step.seconds, clip.wrap,
                                        strides[gait]));
            layers[gait] =
                bl::Layer(bl::Mode::Absolute, clip.clip, weights[gait]).at(step.end, clip.wrap);
        }
        check(bl::RootStep::blend(bl::Axis::Y, strides, weights, stride));
        check(placement.then(stride, placement));
    }
};

static float true_speed(int frame, size_t character) {
    return 1 + float((frame + 7 * character) % 80) / 32;
}

// FNV-1a.
static void record(uint64_t &hash, const void *bytes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        hash = (hash ^ static_cast<const unsigned char *>(bytes)[i]) * 0x100000001b3;
    }
}

static struct { size_t allocations, bytes; } memory;

static void *allocate(void *, size_t size, size_t alignment) {
    memory.allocations++;
    memory.bytes += size;
    return operator new(size, std::align_val_t(alignment), std::nothrow);
}

static void deallocate(void *, void *block, size_t size, size_t alignment) {
    memory.bytes -= size;
    operator delete(block, std::align_val_t(alignment));
}

static void play(const Assets &assets) {
    bl::Animator animator;
    check(animator.create(assets.skeleton));
    std::vector<Walker> crowd, snapshot;
    std::vector<bl::Layer> layers(crowd_size * gaits);
    std::vector<bl::Character> characters;
    std::vector<bl::Matrix> matrices(crowd_size * assets.joint_count);
    for (size_t i = 0; i < crowd_size; i++) {
        crowd.emplace_back(assets);
        snapshot.emplace_back(assets);
        characters.push_back({{&layers[i * gaits], gaits}});
    }
    const auto show = [&](int input_frame) {
        for (size_t i = 0; i < crowd_size; i++) {
            crowd[i].advance(assets, true_speed(input_frame, i), &layers[i * gaits]);
        }
        check(animator.crowd_matrices(characters, matrices));
    };
    const auto copy = [](const std::vector<Walker> &from, std::vector<Walker> &to) {
        for (size_t i = 0; i < crowd_size; i++) {
            to[i].copy_from(from[i]);
        }
    };

    uint64_t hash = 0xcbf29ce484222325;
    size_t warm = 0;
    for (int confirmed = 0; confirmed < frames; confirmed += latency) {
        copy(crowd, snapshot);
        for (int frame = 0; frame < latency; frame++) {
            show(confirmed); // The guess is that the input stays as it is.
        }
        copy(snapshot, crowd);
        for (int frame = confirmed; frame < confirmed + latency; frame++) {
            show(frame);
            record(hash, matrices.data(), matrices.size() * sizeof matrices[0]);
            for (const Walker &walker : crowd) {
                record(hash, walker.placement.translation, sizeof walker.placement.translation);
            }
        }
        warm = confirmed == 0 ? memory.allocations : warm;
    }
    std::printf("checksum %016" PRIx64 "\n", hash);
    std::printf("%zu allocations after the first rollback\n", memory.allocations - warm);
}

int main(int count, char **arguments) {
    std::ifstream file(count == 2 ? arguments[1] : "", std::ios::binary);
    if (!file) {
        std::fprintf(stderr, "usage: rollback PACK, a file that can be read\n");
        return 2;
    }
    check(bl::set_allocator(allocate, deallocate));
    play(Assets(std::string(std::istreambuf_iterator<char>(file), {})));
    std::printf("%zu bytes left allocated\n", memory.bytes);
}
