// Where particles are and how they look, in closed form, for sim/particles.py. It is no part of a step.
#include "kernel.h"

#define LEAST_DRAG 1e-6 // with less, the formula for drag loses its digits

typedef struct { double key, width, height; } Sprite;
typedef struct { double of[4]; } Noise;

static const Piece BLANK;

// An emission's cloud: its age in ticks, its look, and where its items begin in the lists of all the clouds.
typedef struct { double age, look, first_color, first_size, first_sprite; } Cloud;

// Four numbers from 0 to 1, by SplitMix64.
static inline Noise noise(uint64_t serial, int salt) {
    uint64_t bits = (serial * 2 + salt) * MIXER;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBu;
    bits ^= bits >> 31;
    Noise made;
    for (int i = 0; i < 4; i++) made.of[i] = (uint16_t)(bits >> 16 * i) * 0x1p-16;
    return made;
}

static inline double within(cpVect range, double fraction) {
    return range.x + fraction * (range.y - range.x);
}

// The items, of `width` numbers each, are spread evenly over a life.
static inline void blend(double *out, const double *items, int width, int count, double progress) {
    double place = progress * (count - 1);
    int index = (int)place;
    const double *from = items + index * width, *to = index + 1 < count ? from + width : from;
    for (int i = 0; i < width; i++) out[i] = from[i] + (to[i] - from[i]) * (place - index);
}

static PiecePose pose_at(const ParticleLook *look, cpVect origin, double direction, uint64_t serial, double age) {
    Noise motion = noise(serial, 0), start = noise(serial, 1);
    double coasted = age, fallen = age * age / 2; // how far a unit of speed, and of gravity, has taken it
    if (look->drag > LEAST_DRAG) {
        coasted = -expm1(-look->drag * age) / look->drag;
        fallen = (age - coasted) / look->drag;
    }
    float bearing = (float)(direction + (motion.of[2] - 0.5) * look->spread);
    double flown = within(look->speed, motion.of[1]) * coasted;
    return (PiecePose){
        origin.x + flown * cosf(bearing) + fallen * look->gravity.x + (start.of[0] - 0.5) * look->area.x,
        origin.y + flown * sinf(bearing) + fallen * look->gravity.y + (start.of[1] - 0.5) * look->area.y,
        look->spin.x || look->spin.y ? within(look->spin, motion.of[3]) * age + start.of[2] * TURN : 0,
    };
}

// A dot without a sprite. A sprite's longer side is `size`, if the look has sizes.
static inline void shape(Piece *piece, const ParticleLook *look, const Sprite *sprite, double size) {
    double *geometry = piece->geometry;
    if (sprite) {
        double scale = look->sizes ? size / 2 / most(sprite->width, sprite->height) : 0.5;
        piece->kind = KIND_SPRITE, piece->sprite = sprite->key;
        geometry[2] = sprite->width * scale, geometry[3] = sprite->height * scale;
    } else {
        piece->kind = KIND_PAINT;
        geometry[2] = geometry[3] = geometry[5] = size / 2;
    }
}

// Writes a piece and a pose for each living particle, and in `ends` how many there are after each emission.
API void kernel_place_particles(
    int count, const Emission *emissions, const Cloud *clouds, const ParticleLook *looks, const double *colors,
    const double *sizes, const Sprite *sprites, Piece *pieces, PiecePose *poses, int64_t *ends
) {
    int64_t alive = 0;
    for (int at = 0; at < count; ends[at++] = alive) {
        const Emission *emission = &emissions[at];
        const Cloud *cloud = &clouds[at];
        const ParticleLook *look = &looks[(int)cloud->look];
        uint64_t serial = ((uint64_t)(int64_t)emission->seed << 32) + (uint64_t)(int64_t)emission->first;
        double direction = fmod(emission->direction, TURN);
        for (int rank = 0; rank < (int)emission->amount; rank++, serial++) {
            double age = (cloud->age - emission->born - rank * emission->interval) * TICK;
            double progress = age / within(look->life, noise(serial, 0).of[0]), size = 0;
            if (!(progress >= 0 && progress < 1)) continue;
            Piece *piece = &pieces[alive];
            *piece = BLANK;
            blend(piece->color, &colors[4 * (int)cloud->first_color], 4, (int)look->colors, progress);
            if (look->sizes) blend(&size, &sizes[(int)cloud->first_size], 1, (int)look->sizes, progress);
            int frame = (int)cloud->first_sprite + (int)(progress * look->sprites);
            shape(piece, look, look->sprites ? &sprites[frame] : NULL, size);
            cpVect origin = add(emission->place, vec(rank * emission->step.x, rank * emission->step.y));
            poses[alive++] = pose_at(look, origin, direction, serial, age);
        }
    }
}
