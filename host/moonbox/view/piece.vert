// Places the four corners of a piece. All that is the same across a piece is worked out here, not per pixel.
// programs.py puts the version first, and defines SPRITES and SHAPES as 1 for what may be drawn.

const float SPRITE = 0, DISC = 2, TRIANGLE = 3, PAINT = 4; // frame.Kind
const float RIM_WIDTH = 2; // pixels
const float NO_EDGE = 1e30; // a half size that no pixel reaches

uniform vec3 view; // its width and height in pixels, and pixels to a world unit
uniform sampler2D atlas;
uniform samplerBuffer poses; // by quad: the entity's x and y from the middle of the view, its angle, and which look
uniform samplerBuffer looks;

noperspective out vec4 place; // pixels from the piece's centre along its own axes, then the atlas coordinates
flat out vec4 tint; // premultiplied
flat out vec4 form; // half width, half height, corner radius and rim width, in pixels; a sprite's rim is negative
flat out vec4 detail; // a sprite's least and greatest atlas coordinates; a shape's mark's x and radius, and its stroke

vec2 turned(vec2 point, float angle) {
    return mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * point;
}

void main() {
    vec4 pose = texelFetch(poses, gl_VertexID >> 2);
    int look = int(pose.w) * 4, vertex = gl_VertexID & 3;
    vec4 color = texelFetch(looks, look) / 255;
    vec4 ab = texelFetch(looks, look + 1); // the first four numbers of the geometry
    vec3 c = texelFetch(looks, look + 2).xyz; // the last two, and the kind
    vec4 region = texelFetch(looks, look + 3); // left, top, width and height in the atlas, in texels
    float kind = SHAPES == 1 ? c.z : SPRITE, scale = view.z;

    vec2 point; // in the entity's frame
    tint = vec4(color.rgb * color.a, color.a);
    place = vec4(0);
    detail = vec4(0, -1, 2 * NO_EDGE, 0);

    if (kind == TRIANGLE) {
        // Hard edges, since soft ones would show between the triangles of a polygon.
        point = vertex == 0 ? ab.xy : vertex == 1 ? ab.zw : c.xy;
        form = vec4(NO_EDGE, NO_EDGE, 0, 0);
    } else {
        vec2 half_size = max(abs(ab.zw) * scale, 1e-6);
        // An upright sprite has hard edges too, so that tiles meet without a seam.
        bool hard = kind == SPRITE && abs(sin(2 * (pose.z + c.x))) < 1e-4;
        vec2 corner = vec2(vertex & 1, vertex >> 1) * 2 - 1;
        place.xy = corner * (half_size + (hard ? 0 : 0.5));
        point = (kind == PAINT ? vec2(0) : ab.xy) + turned(place.xy, c.x) / scale;
        if (!hard) tint *= min(2 * half_size.x, 1) * min(2 * half_size.y, 1); // what is thinner than a pixel fades

        if (SPRITES == 1 && kind == SPRITE) {
            vec2 texel = 1 / vec2(textureSize(atlas, 0));
            vec2 across = place.xy / half_size * vec2(sign(ab.z), -sign(ab.w)); // -1 to 1, from the top left
            place.zw = (region.xy + region.zw * (across + 1) / 2) * texel;
            detail = vec4(region.xy + 0.5, region.xy + region.zw - 0.5) * texel.xyxy;
            form = vec4(hard ? vec2(NO_EDGE) : half_size, 0, -1);
        } else {
            float inradius = min(half_size.x, half_size.y);
            form = vec4(half_size, clamp(c.y * scale, 0, inradius), clamp((inradius - 3) / 6, 0, RIM_WIDTH));
            if (kind == DISC && inradius > 3) detail.xy = vec2(0.7, 0.13) * inradius;
            if (kind == PAINT) form.w = 0;
            if (kind == PAINT && ab.x > 0) detail.z = ab.x * scale;
        }
    }

    gl_Position = vec4((pose.xy + turned(point, pose.z)) * scale * 2 / view.xy, 0, 1);
}
