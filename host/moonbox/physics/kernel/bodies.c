// Makes, changes, moves and ends bodies.
#include "kernel.h"

#define THINNEST_PART 1.0 // pixels; a sliver of a concave polygon is no reason to sweep the whole
#define GLIDE 100.0       // pixels, and 1 radian; a script that moves an entity further in a tick teleports it

// The angle goes first: a body turns about its centre of mass, which moves its position.
void body_write(Body *body) {
    const Motion *motion = motion_of(body);
    cp.BodySetAngle(body->native, motion->angle);
    cp.BodySetPosition(body->native, motion->position);
    cp.BodySetVelocity(body->native, is_static(body) ? vec(0, 0) : motion->velocity);
    cp.BodySetAngularVelocity(body->native, is_static(body) ? 0 : motion->spin);
}

static void measure(Body *body) {
    double thinnest = INFINITY, thickest = 0, pixel = body->world->def.pixel;
    body->reach = body->swing = 0;
    for (Part *part = body->own.parts; part < body->own.parts + body->own.count; part++) {
        double inner = inner_radius(part);
        thinnest = least(thinnest, inner);
        thickest = most(thickest, inner);
        for (int i = 0; i < part->hull.count; i++) {
            body->swing = most(body->swing, length(corners_of(part)[i]));
            body->reach = most(body->reach, length(corners_of(part)[i]) + part->def->radius);
        }
    }
    body->stride = most(most(thinnest, least(thickest, THINNEST_PART * pixel)), 1e-3 * pixel) / 2;
}

static Body *body_new(Kernel *kernel, int slot, const BodyDef *def) {
    Body *body = kernel->bodies[slot] = allocate(1, sizeof *body);
    World *world = kernel->worlds.at[(int)def->world - 1];
    *body = (Body){.def = *def, .kernel = kernel, .world = world, .slot = slot, .awake_at = -1, .moves = 1};
    body->angle = motion_of(body)->angle;
    body->native = is_dynamic(body)  ? cp.BodyNew(def->mass, def->moment)
                   : is_static(body) ? cp.BodyNewStatic()
                                     : cp.BodyNewKinematic();
    cp.BodySetUserData(body->native, body);
    cp.BodySetPositionUpdateFunc(body->native, on_position);
    cp.BodySetVelocityUpdateFunc(body->native, on_velocity);
    cp.BodySetCenterOfGravity(body->native, def->centre);
    body_write(body);
    cp.SpaceAddBody(world->space, body->native);
    world->body_count++;
    world->mover_count += !is_static(body);
    world->bullet_count += def->bullet != 0;
    return body;
}

static void redefine(Body *body, const BodyDef *def) {
    BodyDef old = body->def;
    body->def = *def;
    body->world->bullet_count += (def->bullet != 0) - (old.bullet != 0);
    if (is_dynamic(body) && (old.mass != def->mass || old.moment != def->moment)) {
        cp.BodySetMass(body->native, def->mass);
        cp.BodySetMoment(body->native, def->moment);
        body->held = (Velocity){0};
    }
    if (!same(old.centre, def->centre)) {
        cp.BodySetCenterOfGravity(body->native, def->centre);
        body_write(body);
    }
}

void body_free(Body *body) {
    for (int i = 0; i <= body->sections.count; i++) section_free(section_at(body, i));
    free(body->sections.at);
    cp.BodyFree(body->native);
    free(body);
}

void body_destroy(Body *body) {
    Kernel *kernel = body->kernel;
    World *world = body->world;
    release_joints(body);
    section_remove(body, &body->own);
    set_section_count(body, 0);
    free(body->sections.at);
    cp.SpaceRemoveBody(world->space, body->native);
    unlist_awake(body);
    forget_overlaps(body);
    world->body_count--;
    world->mover_count -= !is_static(body);
    world->bullet_count -= body->def.bullet != 0;
    kernel->bodies[body->slot] = NULL;
    kernel->defs[body->slot] = (BodyDef){0};
    cp.BodyFree(body->native);
    free(body);
}

// Ends a body that the physics cannot go on with, and tells the caller why.
void body_lose(Body *body, int event_kind) {
    cpVect at = motion_of(body)->position;
    PUSH(body->kernel->events, (Event){.kind = event_kind, .slot = body->slot, .x = at.x, .y = at.y});
    body_destroy(body);
}

// A change of world or type makes a new body: Chipmunk loses the mass, or crashes, when a live body's type changes.
static void set_body(Kernel *kernel, const Placement *placement, const char *end) {
    const BodyDef *def = (const BodyDef *)(placement + 1);
    const PartDef *parts = (const PartDef *)(def + 1);
    size_t size = (size_t)(end - (const char *)parts);
    int slot = (int)placement->slot;
    Body *body = kernel->bodies[slot];
    if (body && (body->def.world != def->world || body->def.type != def->type)) body_destroy(body);
    if (def->type == BODY_TYPE_NONE) return;

    bool is_new = !kernel->bodies[slot];
    bool is_changed = is_new || memcmp(&body->def, def, sizeof *def);
    bool is_reshaped = is_new || !section_has(&body->own, parts, size);
    if (is_new) body = body_new(kernel, slot, def);
    else redefine(body, def);
    body->order = placement->order;
    kernel->defs[slot] = *def;
    if (is_changed || is_reshaped) wake(body);
    if (is_reshaped) {
        if (!is_new) section_remove(body, &body->own);
        section_make(body, &body->own, parts, (int)def->parts, size);
        if (!has_room_for(body)) {
            body_lose(body, EVENT_KIND_CROWDED);
            return;
        }
        section_add(&body->own);
    }
    set_section_count(body, (int)placement->sections);
    measure(body);
}

static void set_section(Kernel *kernel, const Placement *placement, const char *end) {
    const BodyDef *def = (const BodyDef *)(placement + 1);
    const PartDef *parts = (const PartDef *)(def + 1);
    size_t size = (size_t)(end - (const char *)parts);
    Body *body = kernel->bodies[(int)placement->slot];
    Section *section = body ? section_at(body, (int)placement->section) : NULL;
    if (!section || section_has(section, parts, size)) return;
    section_remove(body, section);
    section_make(body, section, parts, (int)def->parts, size);
    section_add(section);
}

// `packed` has, for each body and each section, a Placement, a BodyDef, and each PartDef with its corners.
API void kernel_set_bodies(Kernel *kernel, const char *packed, double size) {
    typedef struct {
        const Placement *placement;
        const char *end;
    } Entry;
    LIST(Entry) statics = {0}, sections = {0};
    for (const char *at = packed; at < packed + (size_t)size;) {
        const Placement *placement = (const Placement *)at;
        const BodyDef *def = (const BodyDef *)(placement + 1);
        const PartDef *part = (const PartDef *)(def + 1);
        for (int i = 0; i < def->parts; i++) part = next_def(part);
        at = (const char *)part;
        if (placement->section) PUSH(sections, (Entry){placement, at});
        else if (def->type == BODY_TYPE_STATIC) PUSH(statics, (Entry){placement, at});
        else set_body(kernel, placement, at);
    }
    for (int i = 0; i < statics.count; i++) {
        Entry entry = statics.at[scattered(i, statics.count)];
        set_body(kernel, entry.placement, entry.end);
    }
    for (int i = 0; i < sections.count; i++) {
        Entry entry = sections.at[scattered(i, sections.count)];
        set_section(kernel, entry.placement, entry.end);
    }
    free(statics.at);
    free(sections.at);
    build_waiting_joints(kernel);
}

API void kernel_release(Kernel *kernel, const double *slots, double count) {
    for (int i = 0; i < count; i++) {
        int slot = (int)slots[i];
        if (kernel->bodies[slot]) body_destroy(kernel->bodies[slot]);
        kernel->motion[slot] = (Motion){0};
        kernel->last[slot] = (Motion){.angle = NAN};
    }
}

// The index is brought up to date at once. If a query did that, asking would change the order of later contacts.
static void teleport(Body *body, double distance) {
    body->moves++;
    if (distance > body->reach && !has_room_for(body)) {
        body_lose(body, EVENT_KIND_CROWDED);
        return;
    }
    if (is_static(body)) wake_touching(body);
    body_write(body);
    cp.SpaceReindexShapesForBody(body->world->space, body->native);
    for (int i = 0; is_static(body) && i <= body->sections.count; i++) section_reindex(section_at(body, i));
    body->world->is_disturbed = true;
}

void body_move(Kernel *kernel, int slot, Motion to) {
    Body *body = kernel->bodies[slot];
    Motion from = kernel->motion[slot], *last = &kernel->last[slot];
    double glide = GLIDE * (kernel->worlds.count ? (body ? body->world : kernel->worlds.at[0])->def.pixel : 1);
    cpVect jump = sub(to.position, last->position);
    if (!(fabs(to.angle - last->angle) < 1 && fabs(jump.x) < glide && fabs(jump.y) < glide))
        *last = (Motion){.angle = to.angle, .position = to.position, .spin = last->spin};
    note_glide(kernel, slot);
    kernel->motion[slot] = to;
    if (!body) return;
    body->angle = to.angle;
    wake(body);
    for (Joint *joint = body->joints; joint; joint = next_joint(joint, body))
        if (other_end(joint, body)) wake(other_end(joint, body));
    bool is_in_place = from.angle == to.angle && same(from.position, to.position);
    body->is_driven = is_in_place && is_dynamic(body);
    if (!is_in_place) {
        teleport(body, length(sub(to.position, from.position)));
    } else if (!is_static(body)) {
        cp.BodySetVelocity(body->native, to.velocity);
        cp.BodySetAngularVelocity(body->native, to.spin);
    }
}

// The first `count` items of the MOVED column are the rows, counting from 1, that a script has written.
API void kernel_move(Kernel *kernel, double tick, double count) {
    begin_tick(kernel, tick);
    for (int i = 0; i < count; i++) {
        int slot = (int)*shared_item(kernel, COLUMN_MOVED, i) - 1;
        double to[6];
        for (int column = 0; column < 6; column++) to[column] = *shared_item(kernel, column, slot);
        body_move(kernel, slot, (Motion){to[0], {to[1], to[2]}, {to[3], to[4]}, to[5]});
    }
}
