// Puts a body's parts in its world and takes them out, a section at a time. A body has one of its own, and a map one
// more for each chunk, so that changing a tile costs the same in a map of any size.
#include "kernel.h"

const PartDef *next_def(const PartDef *def) {
    return (const PartDef *)((const cpVect *)(def + 1) + (int)def->corners);
}

// Chipmunk's tree is never balanced, so it grows as deep as it is large when neighbours come in order. This gives the
// next of `count` places in a scattered order.
int scattered(int index, int count) {
    return count < 16 ? index : (int)(index * 2654435761ull % (unsigned)count);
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

void section_free(Section *section) {
    for (int i = 0; i < section->count; i++) {
        Part *part = &section->parts[i];
        if (part->native) cp.ShapeFree(part->native);
        if (part->proxy) cp.ShapeFree(part->proxy);
        free(part->neighbours.at);
    }
    free(section->parts);
    free(section->outlines);
    *section = (Section){0};
}

void section_remove(Body *body, Section *section) {
    for (int i = 0; i < section->count; i++) {
        Part *part = &section->parts[i];
        if (part->proxy) unindex_static(part);
        if (part->def->fluid_density) forget_fluid(part);
        if (part->native) cp.SpaceRemoveShape(body->world->space, part->native);
    }
    section_free(section);
    body->world->is_disturbed = true;
}

bool section_has(const Section *section, const PartDef *defs, size_t size) {
    return size == section->size && (!size || !memcmp(section->outlines, defs, size));
}

// One block has the parts, and after them their hulls' points and normals.
void section_make(Body *body, Section *section, const PartDef *defs, int count, size_t size) {
    *section = (Section){.outlines = memcpy(allocate(size, 1), defs, size), .size = size, .count = count};
    section->parts = allocate(count * sizeof(Part) + 2 * (size - count * sizeof(PartDef)), 1);
    cpVect *room = (cpVect *)(section->parts + count);
    const PartDef *def = (const PartDef *)section->outlines;
    for (int i = 0; i < count; i++, def = next_def(def)) {
        int corners = (int)def->corners;
        Hull hull = {.count = corners, .radius = def->radius, .points = room, .normals = room + corners};
        section->parts[i] = (Part){.def = def, .body = body, .id = ++body->kernel->part_ids, .hull = hull};
        room += 2 * corners;
    }
}

void section_add(Section *section) {
    for (int i = 0; i < section->count; i++) add_native(&section->parts[scattered(i, section->count)]);
}

// For a static body that has moved.
void section_reindex(Section *section) {
    for (int i = 0; i < section->count; i++) {
        unindex_static(&section->parts[i]);
        index_static(&section->parts[i]);
    }
}

// Gives a body this many beside its own. New ones are empty.
void set_section_count(Body *body, int count) {
    while (body->sections.count > count) section_remove(body, &body->sections.at[--body->sections.count]);
    while (body->sections.count < count) PUSH(body->sections, (Section){0});
}
