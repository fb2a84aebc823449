// Colours a pixel of a piece. See piece.vert for the inputs.

const float SHADE = 0.2; // how much darker a shape's rim and mark are

uniform sampler2D atlas;

#if LARGE
noperspective in vec2 place;
#else
flat in vec2 axis;
#endif
flat in vec4 tint;
flat in vec4 form;
flat in vec4 detail;
flat in vec4 mapping;

out vec4 pixel;

float saturate(float value) {
    return clamp(value, 0, 1);
}

vec4 sprite(vec2 place) {
    vec2 inside = form.xy - abs(place);
    float cover = saturate(min(inside.x, inside.y) * form.z + 0.5);
    vec2 point = clamp(place * mapping.xy + mapping.zw, detail.xy, detail.zw);
    return (FILTER == 1 ? textureLod(atlas, point, 0) : texelFetch(atlas, ivec2(point), 0)) * cover;
}

vec4 shape(vec2 place) {
    vec2 beyond = abs(place) - form.xy + form.z;
    float depth = form.z - length(max(beyond, 0)) - min(max(beyond.x, beyond.y), 0); // pixels inside the outline
    float rim = min(form.w + 0.5 - depth, form.w);
    float mark = detail.y + 0.5 - distance(place, vec2(detail.x, 0));
    float cover = saturate(detail.z + 0.5 - depth) * saturate(depth + 0.5);
    return vec4(vec3(1 - SHADE * saturate(max(rim, mark))), 1) * cover;
}

void main() {
#if !LARGE
    vec2 offset = gl_PointCoord - 0.5; // y is down
    vec2 place = vec2(offset.x * axis.x - offset.y * axis.y, -dot(offset, axis.yx));
#endif
    pixel = (SHAPES == 0 || SPRITES == 1 && form.w < 0 ? sprite(place) : shape(place * mapping.xy)) * tint;
}
