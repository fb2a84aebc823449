// Each kind of joint, as the Chipmunk constraints that hold its velocities; joint_passes.c holds its positions.
// A joint acts for as long as both of its bodies are in one world, and waits otherwise.
#include "kernel.h"

// Chipmunk has nothing that acts along a fixed direction, so a rod or a spring acts from this far away in it. (Its groove
// joint mixes the two directions, and blows up unless the anchor is near both centres of mass.)
#define FAR 1e8        // pixels
#define ERROR_LEFT 0.75 // of a yielding joint's error, after a tick
#define NO_BIAS 1e-12  // not 0, which Chipmunk takes for a limit that has not been reached

enum { PIVOT, ROD, SLIDE, COIL, TORSION, GEAR, ANGLE_LIMIT, MOTOR }; // from TORSION on, they act with a torque

// A link's `speed` is that at which it makes for its goal, or else one of these.
#define HELD (-1.0)     // the position passes close it
#define YIELDING (-2.0) // it closes through its velocity, within its `max_force`

typedef struct { const JointDef *def; const Joint *joint; double dt, far; int count; LinkDef links[4]; } Recipe;

static LinkDef *add_link(Recipe *recipe, int type, double first, double second) {
    const JointDef *def = recipe->def;
    recipe->links[recipe->count] = (LinkDef){type, 0, def->anchor, def->other_anchor, first, second, 0, INFINITY, HELD};
    return &recipe->links[recipe->count++];
}

static void limit_force(const Recipe *recipe, LinkDef *link) {
    link->max_force = recipe->def->max_force;
    if (!is_held_by_passes(recipe->def)) link->speed = YIELDING;
}

// The stiffness, but no more than a step can follow.
static double stable_stiffness(const Recipe *recipe, bool is_torsion) {
    double give = 0; // one over the mass that the spring moves
    for (int i = 0; i < 2; i++) {
        const Body *body = recipe->joint->ends[i];
        if (!body || !is_dynamic(body)) continue;
        cpVect lever = sub(i ? recipe->def->other_anchor : recipe->def->anchor, body->def.centre);
        give += is_torsion ? 1 / body->def.moment : 1 / body->def.mass + dot(lever, lever) / body->def.moment;
    }
    return give ? least(recipe->def->stiffness, 1 / (give * recipe->dt * recipe->dt)) : 0;
}

static LinkDef *add_spring(Recipe *recipe, int type, double rest) {
    LinkDef *link = add_link(recipe, type, rest, stable_stiffness(recipe, type == TORSION));
    link->third = recipe->def->damping;
    return link;
}

static void add_motor(Recipe *recipe) {
    if (recipe->def->is_driven) add_link(recipe, MOTOR, recipe->def->rate, 0)->max_force = recipe->def->max_force;
}

static LinkDef *from_afar(const Recipe *recipe, LinkDef *link, cpVect direction) {
    link->other_anchor = add(recipe->def->other_anchor, mul(direction, recipe->far));
    return link;
}

// The length of a rod from afar when the joint is at one end of its travel.
static double travel(const Recipe *recipe, bool is_high) {
    const JointDef *def = recipe->def;
    double limit = def->is_limited ? (is_high ? def->limits.y : def->limits.x) : is_high ? INFINITY : -INFINITY;
    return recipe->far + clamp(limit, -recipe->far / 2, recipe->far / 2);
}

static void add_rail(Recipe *recipe) {
    const JointDef *def = recipe->def;
    cpVect back = mul(def->axis, -1);
    if (def->stiffness || def->damping) from_afar(recipe, add_spring(recipe, COIL, recipe->far), back);
    if (def->is_limited) from_afar(recipe, add_link(recipe, SLIDE, travel(recipe, false), travel(recipe, true)), back);
    from_afar(recipe, add_link(recipe, ROD, recipe->far, 0), perp(def->axis));
}

static void drive(const Recipe *recipe, LinkDef *link) {
    link->max_force = recipe->def->max_force;
    link->speed = fabs(recipe->def->rate);
}

static void add_hinge(Recipe *recipe) {
    const JointDef *def = recipe->def;
    double low = def->rest_angle + def->limits.x, high = def->rest_angle + def->limits.y;
    if (def->is_limited) add_link(recipe, ANGLE_LIMIT, low, high)->is_reversed = true;
    if (def->is_limited && def->is_driven) {
        LinkDef *servo = add_link(recipe, GEAR, def->rate > 0 ? high : low, 1);
        servo->is_reversed = true;
        drive(recipe, servo);
    } else {
        add_motor(recipe);
    }
    if (def->stiffness || def->damping) add_spring(recipe, TORSION, def->rest_angle);
    add_link(recipe, PIVOT, 0, 0);
}

static void add_links(Recipe *recipe) {
    const JointDef *def = recipe->def;
    switch ((int)def->kind) {
    case JOINT_KIND_PIVOT: add_hinge(recipe); break;
    case JOINT_KIND_WELD:
        if (def->stiffness) add_spring(recipe, TORSION, def->rest_angle);
        else limit_force(recipe, add_link(recipe, GEAR, -def->rest_angle, 1));
        limit_force(recipe, add_link(recipe, PIVOT, 0, 0));
        break;
    case JOINT_KIND_DISTANCE:
        limit_force(recipe, def->is_limited ? add_link(recipe, SLIDE, def->limits.x, def->limits.y)
                                            : add_link(recipe, def->length ? ROD : PIVOT, def->length, 0));
        break;
    case JOINT_KIND_ROPE: limit_force(recipe, add_link(recipe, SLIDE, 0, def->length)); break;
    case JOINT_KIND_SPRING:
        add_spring(recipe, COIL, def->length);
        if (def->is_limited) add_link(recipe, SLIDE, def->limits.x, def->limits.y);
        break;
    case JOINT_KIND_SLIDER:
        if (def->is_driven)
            drive(recipe, from_afar(recipe, add_link(recipe, ROD, travel(recipe, def->rate > 0), 0), mul(def->axis, -1)));
        add_link(recipe, GEAR, -def->rest_angle, 1);
        add_rail(recipe);
        break;
    case JOINT_KIND_WHEEL:
        add_motor(recipe);
        add_rail(recipe);
        break;
    case JOINT_KIND_MOTOR: add_motor(recipe); break;
    case JOINT_KIND_GEAR: limit_force(recipe, add_link(recipe, GEAR, -def->rest_angle, def->ratio)); break;
    }
}

// Without the links that could move nothing, which Chipmunk would fill with NaN.
static Recipe recipe_for(const Joint *joint) {
    const World *world = joint->ends[0]->world;
    Recipe recipe = {.def = &joint->def, .joint = joint, .dt = world->dt, .far = FAR * world->def.pixel};
    bool can_move = false, can_turn = false;
    for (int i = 0; i < 2; i++) {
        bool is_loose = joint->ends[i] && is_dynamic(joint->ends[i]);
        can_move |= is_loose;
        can_turn |= is_loose && joint->ends[i]->def.moment < INFINITY;
    }
    if (!can_move) return recipe;
    add_links(&recipe);
    int count = recipe.count;
    recipe.count = 0;
    for (int i = 0; i < count; i++)
        if (can_turn || recipe.links[i].type < TORSION) recipe.links[recipe.count++] = recipe.links[i];
    if (!recipe.count) add_link(&recipe, SLIDE, 0, INFINITY); // holds nothing, but keeps the two from colliding
    return recipe;
}

static cpConstraint *constraint_new(const LinkDef *link, cpBody *a, cpBody *b) {
    switch (link->type) {
    case PIVOT: return cp.PivotJointNew2(a, b, link->anchor, link->other_anchor);
    case ROD: return cp.PinJointNew(a, b, link->anchor, link->other_anchor);
    case SLIDE: return cp.SlideJointNew(a, b, link->anchor, link->other_anchor, link->first, link->second);
    case COIL: return cp.DampedSpringNew(a, b, link->anchor, link->other_anchor, link->first, link->second, link->third);
    case TORSION: return cp.DampedRotarySpringNew(a, b, link->first, link->second, link->third);
    case GEAR: return cp.GearJointNew(a, b, link->first, link->second);
    case ANGLE_LIMIT: return cp.RotaryLimitJointNew(a, b, link->first, link->second);
    default: return cp.SimpleMotorNew(a, b, link->first);
    }
}

static cpConstraint *add_constraint(Joint *joint, const LinkDef *link) {
    cpBody *natives[] = {joint->ends[0]->native, joint->ends[1] ? joint->ends[1]->native : joint->ground};
    cpConstraint *native = constraint_new(link, natives[link->is_reversed], natives[!link->is_reversed]);
    if (link->type == ROD) cp.PinJointSetDist(native, link->first);
    cp.ConstraintSetMaxForce(native, link->max_force);
    cp.ConstraintSetErrorBias(native, link->speed < 0 ? pow(ERROR_LEFT, 1 / TICK) : 0);
    cp.ConstraintSetMaxBias(native, link->speed == HELD ? NO_BIAS : link->speed == YIELDING ? INFINITY : link->speed);
    cp.ConstraintSetCollideBodies(native, joint->def.collide != 0);
    return cp.SpaceAddConstraint(joint->ends[0]->world->space, native);
}

static void wake_ends(const Joint *joint) {
    wake(joint->ends[0]);
    if (joint->ends[1]) wake(joint->ends[1]);
}

// Keeps the constraints that have not changed, since they remember the load that they bear.
static void set_links(Joint *joint, const Recipe *recipe) {
    cpConstraint *kept[4] = {0};
    for (int old = 0; old < joint->link_count; old++) {
        int at = 0;
        while (at < recipe->count && memcmp(&recipe->links[at], &joint->links[old].def, sizeof(LinkDef))) at++;
        if (at < recipe->count) {
            kept[at] = joint->links[old].native;
            continue;
        }
        wake_ends(joint);
        cp.SpaceRemoveConstraint(joint->ends[0]->world->space, joint->links[old].native);
        cp.ConstraintFree(joint->links[old].native);
    }
    joint->link_count = recipe->count;
    for (int at = 0; at < recipe->count; at++) {
        if (!kept[at]) wake_ends(joint);
        joint->links[at].def = recipe->links[at];
        joint->links[at].native = kept[at] ? kept[at] : add_constraint(joint, &recipe->links[at]);
    }
}

static void rebuild(Joint *joint) {
    Recipe recipe = recipe_for(joint);
    set_links(joint, &recipe);
}

void rebuild_joints(Body *body) {
    for (Joint *joint = body->joints; joint; joint = next_joint(joint, body)) rebuild(joint);
}

static void dismantle(Joint *joint) {
    if (!joint->ends[0]) return;
    set_links(joint, &(Recipe){0});
    for (int i = 0; i < 2 && joint->ends[i]; i++) {
        Joint **link = &joint->ends[i]->joints;
        while (*link != joint) link = &(*link)->next[(*link)->ends[0] != joint->ends[i]];
        *link = joint->next[i];
    }
    if (joint->ground) cp.BodyFree(joint->ground);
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
    *joint = (Joint){.def = joint->def, .ends = {body, other}, .ground = other ? NULL : cp.BodyNewStatic()};
    for (int i = 0; i < 2 && joint->ends[i]; i++) {
        joint->next[i] = joint->ends[i]->joints;
        joint->ends[i]->joints = joint;
    }
    rebuild(joint);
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

// A joint of the kind NONE is dropped.
API void kernel_set_joints(Kernel *kernel, const JointDef *defs, double count) {
    for (const JointDef *def = defs; def < defs + (int)count; def++) {
        while (def->id >= kernel->joints.count) PUSH(kernel->joints, allocate(1, sizeof(Joint)));
        Joint *joint = kernel->joints.at[(int)def->id];
        const JointDef *old = &joint->def;
        if (old->kind != def->kind || old->slot != def->slot || old->has_other != def->has_other ||
            old->other != def->other || old->collide != def->collide)
            dismantle(joint);
        joint->def = *def;
        if (joint->ends[0]) rebuild(joint);
        else if (def->kind != JOINT_KIND_NONE) build(kernel, joint);
    }
}

// Call when its space has been freed.
void joint_free(Joint *joint) {
    for (int i = 0; i < joint->link_count; i++) cp.ConstraintFree(joint->links[i].native);
    if (joint->ground) cp.BodyFree(joint->ground);
    free(joint);
}

// Whether a joint lets the two pass through each other.
bool are_joined_apart(const Body *body, const Body *other) {
    for (const Joint *joint = body->joints; joint; joint = next_joint(joint, body))
        if (other_end(joint, body) == other && !joint->def.collide) return true;
    return false;
}

// Lists the world's joints that this step can move, and both ends of each as awake. A motor keeps its bodies awake.
void find_active_joints(World *world) {
    Kernel *kernel = world->kernel;
    kernel->active_joints.count = 0;
    for (int id = 0; id < kernel->joints.count; id++) {
        Joint *joint = kernel->joints.at[id];
        Body *body = joint->ends[0], *other = joint->ends[1];
        if (!joint->link_count || body->world != world) continue;
        bool is_running = joint->def.is_driven && joint->def.rate;
        if (!is_running && cp.BodyIsSleeping(is_dynamic(body) ? body->native : other->native)) continue;
        if (is_running || body->awake_at < 0) wake(body);
        if (other && (is_running || other->awake_at < 0)) wake(other);
        PUSH(kernel->active_joints, joint);
    }
}

// In the last step. For a joint that only turns things, its torque.
static double force_of(const Joint *joint) {
    double squares[2] = {0, 0};
    bool pushes = false;
    for (int i = 0; i < joint->link_count; i++) {
        bool turns = joint->links[i].def.type >= TORSION;
        double impulse = cp.ConstraintGetImpulse(joint->links[i].native);
        squares[turns] += impulse * impulse;
        pushes |= !turns;
    }
    return joint->ends[0] ? sqrt(squares[!pushes]) / joint->ends[0]->world->dt : 0;
}

API double kernel_joint_force(Kernel *kernel, double id) { return force_of(kernel->joints.at[(int)id]); }

void break_joints(World *world) {
    Kernel *kernel = world->kernel;
    for (int i = 0; i < kernel->active_joints.count; i++) {
        Joint *joint = kernel->active_joints.at[i];
        double force = joint->def.break_force < INFINITY ? force_of(joint) : 0;
        if (!(force > joint->def.break_force)) continue;
        PUSH(kernel->events, (Event){.kind = EVENT_KIND_BROKEN, .slot = joint->def.id, .impulse = force});
        dismantle(joint);
        joint->def.kind = JOINT_KIND_NONE;
    }
}
