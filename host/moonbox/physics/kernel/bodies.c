// Makes, changes, moves and ends bodies.
#include "kernel.h"

#define THINNEST_PART 1.0 // pixels; a sliver of a concave polygon is no reason to sweep the whole
#define GLIDE 100.0       // pixels, and 1 radian; a script that moves an entity further in a tick teleports it

static const PartDef *after(const PartDef *def) {
    return (const PartDef *)((const cpVect *)(def + 1) + (int)def->corners);
}

// The angle goes first: a body turns about its centre of mass, which moves its position.
void body_write(Body *body) {
    const Motion *motion = motion_of(body);
    cp.BodySetAngle(body->native, motion->angle);
    cp.BodySetPosition(body->native, motion->position);
    cp.BodySetVelocity(body->native, is_static(body) ? vec(0, 0) : motion->velocity);
    cp.BodySetAngularVelocity(body->native, is_static(body) ? 0 : motion->spin);
}

// Chipmunk never tests a static part against a sleeper, so one that comes or goes must wake those under it.
static void index_static(Part *part) {
    World *world = part->body->world;
    cpBB box = cp.ShapeGetBB(part->native);
    part->proxy = cp.BoxShapeNew2(cp.SpaceGetStaticBody(world->statics), box, 0);
    cp.ShapeSetUserData(part->proxy, part);
    cp.SpaceAddShape(world->statics, part->proxy);
    world->statics_version++;
    world->static_part_count++;
    wake_within(world, box);
}

static void unindex_static(Part *part) {
    World *world = part->body->world;
    wake_within(world, cp.ShapeGetBB(part->proxy));
    cp.SpaceRemoveShape(world->statics, part->proxy);
    cp.ShapeFree(part->proxy);
    part->proxy = NULL;
    world->statics_version++;
    world->static_part_count--;
}

static void add_native(Part *part) {
    const PartDef *def = part->def;
    const cpVect *corners = corners_of(part);
    cpBody *body = part->body->native;
    cpShape *shape = def->corners == 1   ? cp.CircleShapeNew(body, def->radius, corners[0])
                     : def->corners == 2 ? cp.SegmentShapeNew(body, corners[0], corners[1], def->radius)
                                         : cp.PolyShapeNewRaw(body, (int)def->corners, corners, def->radius);
    cp.ShapeSetUserData(shape, part);
    cp.ShapeSetFriction(shape, sqrt(def->friction)); // Chipmunk multiplies two, which gives their geometric mean
    cp.ShapeSetElasticity(shape, sqrt(def->restitution));
    cp.ShapeSetSensor(shape, def->sensor != 0);
    cp.ShapeSetFilter(shape, (cpShapeFilter){0, (unsigned)def->category, (unsigned)def->mask});
    part->native = cp.SpaceAddShape(part->body->world->space, shape);
    if (is_static(part->body)) index_static(part);
    if (def->fluid_density) PUSH(part->body->world->fluids, part);
}

static void free_parts(Body *body) {
    for (Part *part = body->parts; part && part < body->parts + body->part_count; part++) {
        if (part->native) cp.ShapeFree(part->native);
        if (part->proxy) cp.ShapeFree(part->proxy);
        free(part->neighbours.at);
    }
    free(body->parts);
    free(body->outlines);
}

static void remove_parts(Body *body) {
    for (int i = 0; i < body->part_count; i++) {
        if (body->parts[i].proxy) unindex_static(&body->parts[i]);
        if (body->parts[i].def->fluid_density) forget_fluid(&body->parts[i]);
        if (body->parts[i].native) cp.SpaceRemoveShape(body->world->space, body->parts[i].native);
    }
    free_parts(body);
    body->world->is_disturbed = true;
}

static void measure(Body *body) {
    double thinnest = INFINITY, thickest = 0, pixel = body->world->def.pixel;
    body->reach = body->swing = 0;
    for (Part *part = body->parts; part < body->parts + body->part_count; part++) {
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

// One block has the parts, and after them their hulls' points and normals.
static void make_parts(Body *body, const PartDef *defs, size_t size) {
    body->part_count = (int)body->def.parts;
    body->outlines_size = size;
    body->outlines = memcpy(allocate(size, 1), defs, size);
    body->parts = allocate(body->part_count * sizeof(Part) + 2 * (size - body->part_count * sizeof(PartDef)), 1);
    cpVect *room = (cpVect *)(body->parts + body->part_count);
    const PartDef *def = (const PartDef *)body->outlines;
    for (int i = 0; i < body->part_count; i++, def = after(def)) {
        int count = (int)def->corners;
        Hull hull = {.count = count, .radius = def->radius, .points = room, .normals = room + count};
        body->parts[i] = (Part){.def = def, .body = body, .id = ++body->kernel->part_ids, .hull = hull};
        room += 2 * count;
    }
}

// Chipmunk's tree is never balanced, so it grows as deep as it is large when neighbours come in order. This gives the
// next of `count` places in a scattered order.
static int scattered(int index, int count) {
    return count < 16 ? index : (int)(index * 2654435761ull % (unsigned)count);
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
    free_parts(body);
    cp.BodyFree(body->native);
    free(body);
}

void body_destroy(Body *body) {
    Kernel *kernel = body->kernel;
    World *world = body->world;
    release_joints(body);
    remove_parts(body);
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
    bool is_reshaped = is_new || size != body->outlines_size || memcmp(body->outlines, parts, size);
    if (is_new) body = body_new(kernel, slot, def);
    else redefine(body, def);
    body->order = placement->order;
    kernel->defs[slot] = *def;
    if (is_changed || is_reshaped) wake(body);
    if (is_reshaped) {
        if (!is_new) remove_parts(body);
        make_parts(body, parts, size);
        if (!has_room_for(body)) {
            body_lose(body, EVENT_KIND_CROWDED);
            return;
        }
        for (int i = 0; i < body->part_count; i++) add_native(&body->parts[scattered(i, body->part_count)]);
    }
    measure(body);
}

// `packed` has, for each body, a Placement, a BodyDef, and each PartDef with its corners.
API void kernel_set_bodies(Kernel *kernel, const char *packed, double size) {
    typedef struct {
        const Placement *placement;
        const char *end;
    } Entry;
    LIST(Entry) statics = {0};
    for (const char *at = packed; at < packed + (size_t)size;) {
        const Placement *placement = (const Placement *)at;
        const BodyDef *def = (const BodyDef *)(placement + 1);
        const PartDef *part = (const PartDef *)(def + 1);
        for (int i = 0; i < def->parts; i++) part = after(part);
        at = (const char *)part;
        if (def->type == BODY_TYPE_STATIC) PUSH(statics, (Entry){placement, at});
        else set_body(kernel, placement, at);
    }
    for (int i = 0; i < statics.count; i++) {
        Entry entry = statics.at[scattered(i, statics.count)];
        set_body(kernel, entry.placement, entry.end);
    }
    free(statics.at);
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
    for (int i = 0; is_static(body) && i < body->part_count; i++) {
        unindex_static(&body->parts[i]);
        index_static(&body->parts[i]);
    }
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
