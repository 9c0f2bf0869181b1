// As it stands, this compiles. With MISTAKE set to a case's number, it must not.
#include <blendlane.hpp>

#include <vector>

using namespace blendlane;

Status calls(Layer layer, PoseMut pose, Accumulator<float> &floats, Plan<Angle> &angles) {
    const Weights one = Weights::uniform(1);
    const std::vector<float> single{1};
    const std::vector<double> wide{1};
    std::vector<Angle> turns(1);
#if MISTAKE == 1 // a mode for a wrap
    return blend({layer.at(0, Mode::Relative)}, pose, pose);
#elif MISTAKE == 2 // doubles for floats
    return floats.add(Mode::Absolute, {0}, wide, one);
#elif MISTAKE == 3 // the same, by pointer and count
    return floats.add(Mode::Absolute, {0}, {wide.data(), 1}, one);
#elif MISTAKE == 4 // floats for angles
    return angles.run(single, one, turns, turns);
#elif MISTAKE == 5 // a status that nobody reads
    floats.clear();
#elif MISTAKE == 6 // a pose that is only to be read, as an output
    return blend({layer}, pose, PoseRef(pose));
#elif MISTAKE == 7 // a second owner
    Accumulator<float> copy = floats;
#elif MISTAKE == 8 // a C enum for a mode
    return floats.add(BlendlaneWrap{1}, {0}, single, one);
#elif MISTAKE == 9 // borrowing from a temporary pack
    PackInfo info;
    return Pack().info(info);
#endif
    const bool ok = blend({layer.at(0, Wrap::Loop)}, pose, pose).ok() &&
                    floats.add(Mode::Absolute, {0}, single, one).ok() &&
                    floats.add(Mode::Absolute, {0}, {single.data(), 1}, one).ok();
    return ok ? angles.run(turns, one, turns, turns) : floats.clear();
}
