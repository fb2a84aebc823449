// Places a piece: as the four corners of a quad if LARGE, else as one point. All that is the same across a piece is
// worked out here, not per pixel. programs.py puts the version first, and defines each of its Needs as 0 or 1.

const float SPRITE = 0, DISC = 2, TRIANGLE = 3, PAINT = 4; // frame.Kind
const float RIM_WIDTH = 2; // pixels
const float NO_EDGE = 1e30; // a half size that no pixel reaches
const float TIE = 1.0 / 512; // pixels; gives a point's hard edge the same pixels as the rasteriser gives a quad's

uniform vec4 view; // its width and height in pixels, pixels to a world unit, and how far the viewport reaches past it
uniform vec2 atlas_size; // texels
uniform samplerBuffer poses; // the entity's x and y from the middle of the view, its angle, and which look it has
uniform samplerBuffer looks;

#if LARGE
noperspective out vec2 place; // pixels from the piece's centre along its own axes
#else
flat out vec2 axis; // the piece's x axis, as long as the point is wide
#endif
flat out vec4 tint; // premultiplied
flat out vec4 form; // the half size in pixels; then a shape's corner radius and rim, or a sprite's sharpness and -1
flat out vec4 detail; // a sprite's least and greatest atlas coordinates; a shape's mark's x and radius, and its stroke
flat out vec4 mapping; // a factor for the place; then, for a sprite, an offset into the atlas

vec2 turned(vec2 point, vec2 direction) {
    return mat2(direction, -direction.y, direction.x) * point;
}

// `region` is left, top, width and height in the atlas, in texels.
void dress_sprite(vec2 half_size, vec2 facing, vec4 region, bool is_hard) {
    vec2 texel = FILTER == 1 ? 1 / atlas_size : vec2(1);
    mapping = vec4(region.zw / 2 / half_size * facing, region.xy + region.zw / 2) * texel.xyxy;
    detail = vec4(region.xy + 0.5, region.xy + region.zw - 0.5) * texel.xyxy;
    form = vec4(is_hard && LARGE == 1 ? vec2(NO_EDGE) : half_size, is_hard ? 1e6 : 1, -1);
}

void dress_shape(vec2 half_size, float kind, float corner_radius, float stroke) {
    float inradius = min(half_size.x, half_size.y);
    mapping.xy = kind == DISC ? inradius / half_size : vec2(1); // a stretched disc is a circle, seen through this
    form = vec4(half_size * mapping.xy, clamp(corner_radius, 0, inradius), clamp((inradius - 3) / 6, 0, RIM_WIDTH));
    if (kind == DISC && inradius > 3) detail.xy = vec2(0.7, 0.13) * inradius;
    if (kind == PAINT) form.w = 0;
    if (kind == PAINT && stroke > 0) detail.z = stroke;
}

void main() {
    vec4 pose = texelFetch(poses, LARGE == 1 ? gl_VertexID >> 2 : gl_VertexID);
    int look = int(pose.w) * 4;
    vec4 color = texelFetch(looks, look) / 255;
    vec4 units = texelFetch(looks, look + 1), ab = units * view.z; // the geometry's first four numbers; in pixels
    vec3 c = texelFetch(looks, look + 2).xyz; // the last two, and the kind
    float kind = SHAPES == 1 ? c.z : SPRITE;

    // A quarter of a pixel off, so that no texel's edge runs through the centres of pixels.
    if (CRISP == 1 && kind == SPRITE) pose.xy = (floor(pose.xy * view.z * 2 + 0.5) - 0.5) / 2 / view.z;

    vec2 heading = vec2(cos(pose.z), sin(pose.z)), direction = turned(vec2(cos(c.x), sin(c.x)), heading);
    vec2 half_size = max(abs(ab.zw), 1e-6);
    vec2 point = pose.xy * view.z + (kind == PAINT ? vec2(0) : turned(ab.xy, heading));
    // An upright sprite has hard edges, so that tiles meet without a seam.
    bool is_tile = kind == SPRITE && c.y == 1;
    bool is_hard = is_tile || kind == SPRITE && (CRISP == 1 || abs(direction.x * direction.y) < 5e-5);

    tint = vec4(color.rgb * color.a, color.a);
    if (!is_hard && kind != TRIANGLE) tint *= min(2 * half_size.x, 1) * min(2 * half_size.y, 1); // the thinnest fade
    detail = vec4(0, -1, 2 * NO_EDGE, 0);
    mapping = vec4(0);
    if (SPRITES == 1 && kind == SPRITE) {
        dress_sprite(half_size, vec2(sign(ab.z), -sign(ab.w)), texelFetch(looks, look + 3), is_hard);
    } else {
        dress_shape(half_size, kind, c.y * view.z, ab.x);
    }

#if LARGE
    int corner = gl_VertexID & 3;
    vec2 side = vec2(corner & 1, corner >> 1) * 2 - 1;
    if (kind == TRIANGLE) {
        // Hard edges too, since soft ones would show between the triangles of a polygon.
        place = vec2(0);
        form = vec4(NO_EDGE, NO_EDGE, 0, 0);
        point = pose.xy * view.z + turned(corner == 0 ? ab.xy : corner == 1 ? ab.zw : c.xy * view.z, heading);
    } else if (is_tile) {
        // The corner is found before any rounding, so that neighbours have the very same one.
        vec2 own = turned(side * abs(units.zw), round(vec2(cos(c.x), sin(c.x))));
        place = side * half_size;
        point = (pose.xy + turned(units.xy + own, heading)) * view.z;
    } else {
        place = side * (half_size + (is_hard ? 0 : 0.5));
        point += turned(place, direction);
    }
#else
    vec2 extent = 2 * half_size + 1, along = abs(direction);
    gl_PointSize = ceil(max(dot(extent, along), dot(extent, along.yx)) * 16) / 16; // which no rasteriser rounds
    axis = direction * gl_PointSize;
    point -= is_hard ? TIE : 0;
#endif
    gl_Position = vec4(point / (view.xy / 2 + view.w), 0, 1);
}
