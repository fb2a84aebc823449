// Paints particles into pixels, four at a time, for render/splats.py. They must look as piece.frag draws them.
#include "kernel.h"

#define TIE (1.0f / 512) // pixels; decides a hard edge that runs through the centres of pixels
#define FURTHEST 1e6     // pixels; a larger particle is left out, so that every number fits an int
#define SPARE 4          // pixels after each row, so that the last four need no check
#define FEWEST_TEXELS 0.8409 // a pixel, as in render/mipmaps.py

typedef float Floats __attribute__((vector_size(16)));
typedef int32_t Ints __attribute__((vector_size(16)));
typedef uint32_t Pixels __attribute__((vector_size(16), aligned(4), may_alias)); // BGRA, premultiplied
typedef uint16_t Pairs __attribute__((vector_size(16))); // two channels of each pixel: blue and red, or green and alpha

// The top row is first. Only the rows from `top` to before `bottom` are painted.
typedef struct { uint32_t *pixels; int width, stride, top, bottom; } Canvas;

// A mipmap, `length` texels long before it was enlarged. That has filtered it, so the nearest texel will do.
typedef struct { intptr_t sprite; const uint32_t *texels; intptr_t width, height, length; } Texture;

typedef struct { int left, top, right, bottom; } Span;
typedef struct { Pairs blue_red, green_alpha; } Tint;
typedef struct { float x, y, half_width, half_height; const double *color; } Splat; // in pixels, with y down

static const Floats LANES = {0, 1, 2, 3}, ZERO = {0, 0, 0, 0};

// Compilers make one instruction of each of these loops.
#define EACH_LANE(value) ({ Floats made; for (int i = 0; i < 4; i++) made[i] = (value); made; })
static inline Floats lesser(Floats a, Floats b) { return EACH_LANE(a[i] < b[i] ? a[i] : b[i]); }
static inline Floats greater(Floats a, Floats b) { return EACH_LANE(a[i] > b[i] ? a[i] : b[i]); }
static inline Floats root(Floats a) { return EACH_LANE(sqrtf(a[i])); }
static inline Floats absolute(Floats a) { return (Floats)((Ints)a & 0x7FFFFFFF); }
static inline Floats clamped(Floats a, Floats most) { return lesser(greater(a, ZERO), most); }
static inline Ints whole(Floats a) { return __builtin_convertvector(a, Ints); }
static inline Pairs doubled(Pixels a) { return (Pairs)(a | a << 16); }

// The pixels whose centres are within this reach.
static inline Span span_of(Canvas canvas, const Splat *splat, float across, float down) {
    Floats edges = {splat->x - across, splat->y - down, splat->x + across, splat->y + down};
    Floats first = {0, canvas.top, 0, canvas.top}, last = {canvas.width, canvas.bottom, canvas.width, canvas.bottom};
    Ints ends = whole(lesser(greater(edges + 0.5f, first), last));
    return (Span){ends[0], ends[1], ends[2], ends[3]};
}

// 1 for each of the four pixels from `column` that is in the span, else 0.
static inline Floats in_span(Span span, int column) {
    return clamped((float)(span.right - column) - LANES, ZERO + 1);
}

// From 0 to 256. With a soft edge, a particle that is thinner than a pixel fades.
static inline float opacity_of(const Splat *splat, bool is_hard) {
    float fade = is_hard ? 1 : least(2 * splat->half_width, 1) * least(2 * splat->half_height, 1);
    return fade * (float)splat->color[3] * (256.0f / 255);
}

static inline Tint tint_of(const Splat *splat, float factor) {
    Ints tint = whole((Floats){splat->color[2], splat->color[1], splat->color[0], 255} * factor + 0.5f);
    return (Tint){(Pairs)((Ints){0} + (tint[0] | tint[2] << 16)), (Pairs)((Ints){0} + (tint[1] | tint[3] << 16))};
}

// The colours are in 256ths of a level, and `kept` is the 256ths of what is there that show through.
static inline void blend(uint32_t *at, Pairs blue_red, Pairs green_alpha, Pairs kept) {
    Pairs under = (Pairs)*(Pixels *)at;
    blue_red += (under & 255) * kept + 128;
    green_alpha += (under >> 8) * kept + 128;
    *(Pixels *)at = (Pixels)(blue_red >> 8 | (green_alpha & 0xFF00));
}

static inline void paint(uint32_t *at, Pixels texels, Tint tint, Floats cover) {
    Pairs share = doubled((Pixels)whole(cover * 128 + 0.5f));
    Pairs blue_red = ((Pairs)texels & 255) * ((tint.blue_red * share + 64) >> 7);
    Pairs green_alpha = ((Pairs)texels >> 8) * ((tint.green_alpha * share + 64) >> 7);
    Pixels alpha = (Pixels)green_alpha >> 16;
    blend(at, blue_red, green_alpha, 256 - doubled((alpha + (alpha >> 8) + 129) >> 8)); // so that no sum overflows
}

static void paint_dot(Canvas canvas, const Splat *splat) {
    float reach = splat->half_width + 0.5f;
    Span span = span_of(canvas, splat, reach, reach);
    float opacity = opacity_of(splat, false);
    Tint color = tint_of(splat, 1);
    for (int column = span.left; column < span.right; column += 4) {
        Floats x = LANES + (column + 0.5f - splat->x), y = ZERO + (span.top + 0.5f - splat->y);
        Floats most_cover = in_span(span, column);
        uint32_t *at = canvas.pixels + (size_t)span.top * canvas.stride + column;
        for (int row = span.top; row < span.bottom; row++, y += 1, at += canvas.stride) {
            Pairs share = doubled((Pixels)whole(clamped(reach - root(x * x + y * y), most_cover) * opacity + 0.5f));
            blend(at, color.blue_red * share, color.green_alpha * share, 256 - share);
        }
    }
}

// Which texels along a side are at these places, in pixels from the middle.
static inline Ints texels_at(Floats places, float half_side, float count) {
    return whole(clamped(places * (count / 2 / half_side) + count / 2, ZERO + (count - 1)));
}

static inline Pixels gather(const uint32_t *texels, Ints at) {
    return (Pixels){texels[at[0]], texels[at[1]], texels[at[2]], texels[at[3]]};
}

// An upright sprite has hard edges, so the span is its outline.
static void paint_upright(Canvas canvas, const Splat *splat, Texture texture) {
    Span span = span_of(canvas, splat, splat->half_width, splat->half_height);
    Tint tint = tint_of(splat, opacity_of(splat, true) / 255);
    for (int column = span.left; column < span.right; column += 4) {
        Ints u = texels_at(LANES + (column + 0.5f - splat->x), splat->half_width, texture.width);
        Floats cover = in_span(span, column), y = ZERO + (span.top + 0.5f - splat->y);
        uint32_t *at = canvas.pixels + (size_t)span.top * canvas.stride + column;
        for (int row = span.top; row < span.bottom; row++, y += 1, at += canvas.stride) {
            int v = texels_at(y, splat->half_height, texture.height)[0];
            paint(at, gather(texture.texels + v * texture.width, u), tint, cover);
        }
    }
}

static void paint_turned(Canvas canvas, const Splat *splat, Texture texture, float angle, bool is_hard) {
    float cosine = cosf(angle), sine = sinf(angle), sharpness = is_hard ? 1e6f : 1;
    float width = splat->half_width + 0.5f, height = splat->half_height + 0.5f;
    float along = fabsf(cosine), aside = fabsf(sine);
    Span span = span_of(canvas, splat, width * along + height * aside, width * aside + height * along);
    Tint tint = tint_of(splat, opacity_of(splat, is_hard) / 255);
    for (int column = span.left; column < span.right; column += 4) {
        Floats x = LANES + (column + 0.5f - splat->x), most_cover = in_span(span, column);
        float y = span.top + 0.5f - splat->y;
        Floats across = x * cosine - y * sine, down = x * sine + y * cosine;
        uint32_t *at = canvas.pixels + (size_t)span.top * canvas.stride + column;
        for (int row = span.top; row < span.bottom; row++, across -= sine, down += cosine, at += canvas.stride) {
            Floats inside = lesser(splat->half_width - absolute(across), splat->half_height - absolute(down));
            Ints u = texels_at(across, splat->half_width, texture.width);
            Ints v = texels_at(down, splat->half_height, texture.height);
            Ints rows = whole(__builtin_convertvector(v, Floats) * (float)texture.width); // SSE2 cannot multiply Ints
            paint(at, gather(texture.texels, rows + u), tint, clamped(inside * sharpness + 0.5f, most_cover));
        }
    }
}

// The smallest of a sprite's mipmaps with enough texels for so many pixels. They are sorted by sprite, largest first.
static Texture texture_for(const Texture *textures, int count, intptr_t sprite, double length) {
    while (count > 1) {
        const Texture *middle = &textures[count / 2];
        bool is_enough = middle[-1].sprite != sprite || middle->length >= FEWEST_TEXELS * most(length, 1);
        bool is_passed = middle->sprite < sprite || (middle->sprite == sprite && is_enough);
        textures = is_passed ? middle : textures;
        count = is_passed ? count - count / 2 : count / 2;
    }
    return *textures;
}

// The world's point `x`, `y` is in the middle of the pixels. Mipmaps are chosen as if the scale were `mipmap_scale`.
API void kernel_splat(
    int top, int bottom, uint32_t *pixels, int width, int height, double x, double y, double scale, double mipmap_scale,
    int is_pixel_art, int count, const Piece *pieces, const PiecePose *poses, int texture_count, const Texture *textures
) {
    Canvas canvas = {pixels, width, width + SPARE, top, bottom};
    for (int at = 0; at < count; at++) {
        const double *geometry = pieces[at].geometry;
        double across = (poses[at].x - x) * scale, up = (poses[at].y - y) * scale, angle = poses[at].angle;
        double half_width = most(geometry[2] * scale, 1e-6), half_height = most(geometry[3] * scale, 1e-6);
        double reach = half_width + half_height + 1;
        double past_rows = fabs(height / 2.0 - up - (top + bottom) / 2.0) - (bottom - top) / 2.0;
        if (!(past_rows < reach && fabs(across) < width / 2.0 + reach && reach < FURTHEST)) continue;
        bool is_sprite = pieces[at].kind == KIND_SPRITE;
        if (is_sprite && is_pixel_art) {
            across = (floor(across * 2 + 0.5) - 0.5) / 2;
            up = (floor(up * 2 + 0.5) - 0.5) / 2;
        }
        Splat splat = {width / 2.0 + across, height / 2.0 - up, half_width, half_height, pieces[at].color};
        if (!is_sprite) {
            paint_dot(canvas, &splat);
            continue;
        }
        double length = 2 * most(geometry[2], geometry[3]) * mipmap_scale;
        Texture texture = texture_for(textures, texture_count, pieces[at].sprite, length);
        if (angle) {
            paint_turned(canvas, &splat, texture, fmod(angle, TURN), is_pixel_art);
        } else {
            splat.x -= TIE, splat.y += TIE;
            paint_upright(canvas, &splat, texture);
        }
    }
}
