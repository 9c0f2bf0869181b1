// Transitions of poses and curves.
#include "check.h"

// Shows a quarter of a second more of a motion whose two joints and two curves all stand at `x`.
static void show(BlendlaneTransition *transition, float x, float first, float second) {
    BlendlanePoseBlock pose = {0};
    float curves[] = {x, x};
    FRAME(blendlane_pose_from_transforms(NULL, (BlendlaneTransform[]){at(x, 0, 0), at(x, 0, 0)},
                                         &pose, 2));
    FRAME(blendlane_transition_apply(OBJECT(transition), 0.25, OUT(pose), COUNT(2), OUT(curves),
                                     COUNT(2)));
    CHECK(pose.translation[0][0] == first && pose.translation[0][1] == second);
    CHECK(curves[0] == second && curves[1] == first);
}

void test_transition(void) {
    BlendlaneTransition *transition = NULL, *saved = NULL;
    REFUSED(blendlane_transition_create(SIZE_MAX, 0, &saved), TOO_MANY, "joints");
    REFUSED(blendlane_transition_create(0, SIZE_MAX, &saved), TOO_MANY, "curves");
    SETUP(blendlane_transition_create(2, 2, OUT(transition)));
    SETUP(blendlane_transition_create(2, 2, &saved));
    FRAME(blendlane_transition_set_backend(OBJECT(transition), ENUM(BLENDLANE_BACKEND_PORTABLE)));
    show(transition, 8, 8, 8);

    // Only the first joint and the second curve fade.
    const float zeros[] = {0, 0}, mask[] = {1, 0}, curve_mask[] = {0, 1};
    BlendlanePoseBlock origin = {0};
    FRAME(blendlane_pose_from_transforms(NULL, (BlendlaneTransform[]){at(0, 0, 0), at(0, 0, 0)},
                                         &origin, 2));
    FRAME(blendlane_transition_start(
        OBJECT(transition),
        IN((&(BlendlaneSwitch){1, 0.25, IN(&origin), IN(&origin), OPTION(mask), COUNT(2), IN(zeros),
                               IN(zeros), OPTION(curve_mask), COUNT(2)}))));
    show(transition, 0, 6.75f, 0);

    bool running = false;
    FRAME(blendlane_transition_copy_from(OBJECT(saved), OBJECT(transition)));
    FRAME(blendlane_transition_reset(OBJECT(transition)));
    show(transition, 8, 8, 8);
    FRAME(blendlane_transition_is_running(OBJECT(saved), &running));
    REFUSED(blendlane_transition_is_running(saved, NULL), BAD_POINTER, "`out` is null");
    CHECK(running);
    show(saved, 0, 4, 0);

    BlendlaneSwitch unmasked = {-1, 0, &origin, &origin, NULL, 2, zeros, zeros, NULL, 2};
    REFUSED(blendlane_transition_start(transition, &unmasked), BAD_VALUE, "`duration`");
    unmasked.duration = 1;
    FRAME(blendlane_transition_start(transition, &unmasked));
    show(transition, 0, 6.75f, 6.75f);

    // It runs while either part fades: first only the curves, and then only the pose.
    for (int part = 0; part < 2; part++) {
        FRAME(blendlane_transition_reset(transition));
        show(transition, 8, 8, 8);
        BlendlaneSwitch one_part = unmasked;
        one_part.mask = part == 0 ? zeros : NULL;
        one_part.curve_mask = part == 0 ? NULL : zeros;
        FRAME(blendlane_transition_start(transition, &one_part));
        FRAME(blendlane_transition_is_running(transition, &running));
        CHECK(running);
    }
    blendlane_transition_destroy(transition);
    blendlane_transition_destroy(saved);
}
