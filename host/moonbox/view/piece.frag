// Colours a pixel of a piece. See piece.vert for the inputs.

const float SHADE = 0.2; // how much darker a shape's rim and mark are

uniform sampler2D atlas;

noperspective in vec4 place;
flat in vec4 tint;
flat in vec4 form;
flat in vec4 detail;

out vec4 pixel;

float saturate(float value) {
    return clamp(value, 0, 1);
}

vec4 sprite() {
    vec2 inside = form.xy - abs(place.xy);
    return textureLod(atlas, clamp(place.zw, detail.xy, detail.zw), 0) * saturate(min(inside.x, inside.y) + 0.5);
}

vec4 shape() {
    vec2 beyond = abs(place.xy) - form.xy + form.z;
    float depth = form.z - length(max(beyond, 0)) - min(max(beyond.x, beyond.y), 0); // pixels inside the outline
    float rim = min(form.w + 0.5 - depth, form.w);
    float mark = detail.y + 0.5 - distance(place.xy, vec2(detail.x, 0));
    float cover = saturate(detail.z + 0.5 - depth) * saturate(depth + 0.5);
    return vec4(vec3(1 - SHADE * saturate(max(rim, mark))), 1) * cover;
}

void main() {
    pixel = (SHAPES == 0 || SPRITES == 1 && form.w < 0 ? sprite() : shape()) * tint;
}
