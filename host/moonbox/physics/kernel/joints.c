// Joints' lives, and their islands. A joint acts while both of its bodies are in one world, and waits otherwise.
#include "kernel.h"

static void wake_ends(const Joint *joint) {
    wake(joint->ends[0]);
    if (joint->ends[1]) wake(joint->ends[1]);
}

static void dismantle(Joint *joint) {
    if (!joint->ends[0]) return;
    wake_ends(joint);
    if (joint->apart) cp.SpaceRemoveConstraint(joint->ends[0]->world->space, joint->apart);
    if (joint->apart) cp.ConstraintFree(joint->apart);
    for (int i = 0; i < 2 && joint->ends[i]; i++) {
        Body *body = joint->ends[i];
        Joint **link = &body->joints;
        while (*link != joint) link = &(*link)->next[(*link)->ends[0] != body];
        *link = joint->next[i];
        body->held = (Velocity){0};
    }
    joint->ends[0]->world->joint_count--;
    *joint = (Joint){.def = joint->def};
}

void release_joints(Body *body) {
    while (body->joints) {
        PUSH(body->kernel->waiting_joints, (int)body->joints->def.id);
        dismantle(body->joints);
    }
}

static void build(Kernel *kernel, Joint *joint) {
    Body *body = kernel->bodies[(int)joint->def.slot];
    Body *other = joint->def.has_other ? kernel->bodies[(int)joint->def.other] : NULL;
    if (!body || (joint->def.has_other && (!other || other->world != body->world))) {
        if (body && other) PUSH(kernel->events, (Event){.kind = EVENT_KIND_SPLIT, .slot = joint->def.id});
        PUSH(kernel->waiting_joints, (int)joint->def.id);
        return;
    }
    *joint = (Joint){.def = joint->def, .ends = {body, other}};
    for (int i = 0; i < 2 && joint->ends[i]; i++) {
        joint->next[i] = joint->ends[i]->joints;
        joint->ends[i]->joints = joint;
    }
    body->world->joint_count++;
    wake_ends(joint);
    if (!other || joint->def.collide) return;
    joint->apart = cp.RotaryLimitJointNew(body->native, other->native, -INFINITY, INFINITY);
    cp.ConstraintSetErrorBias(joint->apart, 1);
    cp.ConstraintSetCollideBodies(joint->apart, false);
    cp.SpaceAddConstraint(body->world->space, joint->apart);
}

static int by_id(const void *a, const void *b) { return COMPARE(*(const int *)a, *(const int *)b); }

void build_waiting_joints(Kernel *kernel) {
    SORT(kernel->waiting_joints, by_id);
    int count = kernel->waiting_joints.count, previous = -1;
    kernel->waiting_joints.count = 0; // those that go on waiting are listed again, behind the one being read
    for (int i = 0; i < count; i++) {
        int id = kernel->waiting_joints.at[i];
        Joint *joint = kernel->joints.at[id];
        if (id != previous && joint->def.kind != JOINT_KIND_NONE && !joint->ends[0]) build(kernel, joint);
        previous = id;
    }
}

// A joint of the kind NONE is dropped. One that keeps its bodies remembers the load that it bears.
API void kernel_set_joints(Kernel *kernel, const JointDef *defs, double count) {
    for (const JointDef *def = defs; def < defs + (int)count; def++) {
        while (def->id >= kernel->joints.count) PUSH(kernel->joints, allocate(1, sizeof(Joint)));
        Joint *joint = kernel->joints.at[(int)def->id];
        const JointDef *old = &joint->def;
        if (old->kind != def->kind || old->slot != def->slot || old->has_other != def->has_other ||
            old->other != def->other || old->collide != def->collide)
            dismantle(joint);
        if (joint->ends[0] && memcmp(old, def, sizeof *def)) wake_ends(joint);
        joint->def = *def;
        if (!joint->ends[0] && def->kind != JOINT_KIND_NONE) build(kernel, joint);
    }
}

// Whether a joint lets the two pass through each other.
bool are_joined_apart(const Body *body, const Body *other) {
    // A joint between them is in both lists, so the end of the shorter one ends the search.
    const Joint *own = body->joints, *others = other->joints;
    for (; own && others; own = next_joint(own, body), others = next_joint(others, other)) {
        if (other_end(own, body) == other && !own->def.collide) return true;
        if (other_end(others, other) == body && !others->def.collide) return true;
    }
    return false;
}

static bool is_loose(const Body *body) { return body && is_dynamic(body); }

// Walks depth first, and lists each joint after those beyond it, which keeps the rows of a chain side by side.
static void add_island(Kernel *kernel, Body *root) {
    Island island = {.first_joint = kernel->active_joints.count, .first_body = kernel->jointed.count};
    int groundings = 0;
    root->mark = kernel->marks;
    PUSH(kernel->visits, (Visit){root, root->joints, NULL});
    while (kernel->visits.count) {
        Visit *visit = &kernel->visits.at[kernel->visits.count - 1];
        Joint *joint = visit->next;
        if (!joint) {
            if (visit->by) PUSH(kernel->active_joints, visit->by);
            list_awake(visit->body);
            PUSH(kernel->jointed, visit->body);
            kernel->visits.count--;
            continue;
        }
        visit->next = next_joint(joint, visit->body);
        if (joint->mark == kernel->marks) continue;
        joint->mark = kernel->marks;
        if (joint->def.is_driven && joint->def.rate) visit->body->idle = 0; // a slow motor is no body at rest
        Body *other = other_end(joint, visit->body);
        if (is_loose(other) && other->mark != kernel->marks) {
            other->mark = kernel->marks;
            PUSH(kernel->visits, (Visit){other, other->joints, joint});
        } else {
            island.has_loop |= is_loose(other) || groundings++;
            PUSH(kernel->active_joints, joint);
        }
    }
    island.end_joint = kernel->active_joints.count;
    island.end_body = kernel->jointed.count;
    PUSH(kernel->islands, island);
}

// Lists the joints that a step can move, by island, with their dynamic bodies.
void find_islands(World *world) {
    Kernel *kernel = world->kernel;
    kernel->active_joints.count = kernel->jointed.count = kernel->islands.count = 0;
    kernel->has_rows = false;
    kernel->marks++;
    for (int i = 0; world->joint_count && i < world->awake.count; i++) {
        Body *body = world->awake.at[i];
        if (body->joints && is_dynamic(body) && body->mark != kernel->marks) add_island(kernel, body);
    }
}

// In the last step. For a joint that only turns things, it is one of torque.
static double impulse_of(const Joint *joint) {
    const double *impulses = joint->impulses;
    int kind = (int)joint->def.kind;
    double across = impulses[ROW_ACROSS], along = impulses[ROW_ALONG];
    if (kind == JOINT_KIND_MOTOR || kind == JOINT_KIND_GEAR) along = impulses[ROW_MOTOR] + impulses[ROW_TURN];
    else if (kind != JOINT_KIND_PIVOT && kind != JOINT_KIND_WELD) along += impulses[ROW_LIMIT] + impulses[ROW_SPRING];
    if (kind == JOINT_KIND_SLIDER) along += impulses[ROW_MOTOR];
    return length(vec(along, across));
}

API double kernel_joint_force(Kernel *kernel, double id) { return tape_number(kernel, kernel->joints.at[(int)id]->force); }

// For a world that has been warmed up, and has had no tick. Nothing moved, so no work was done.
void note_joint_forces(World *world) {
    for (int i = 0; i < world->kernel->active_joints.count; i++) {
        Joint *joint = world->kernel->active_joints.at[i];
        joint->force = impulse_of(joint) / world->dt;
        joint->work = 0;
    }
}

// A blow is spread over the whole tick, or it would break more joints the more substeps there are.
void break_joints(World *world) {
    Kernel *kernel = world->kernel;
    for (int i = 0; i < kernel->active_joints.count; i++) {
        Joint *joint = kernel->active_joints.at[i];
        joint->force = (joint->borne_in == kernel->ticks ? joint->force : 0) + impulse_of(joint) / TICK;
        joint->borne_in = kernel->ticks;
        if (!(joint->force > joint->def.break_force)) continue;
        PUSH(kernel->events, (Event){.kind = EVENT_KIND_BROKEN, .slot = joint->def.id, .impulse = joint->force});
        dismantle(joint);
        joint->def.kind = JOINT_KIND_NONE;
    }
}
