#version 330 core
// A software renderer pays for both branches at every pixel, so both are short. See piece.vert for the inputs.

const float SHADE = 0.2; // how much darker a shape's rim and mark are

uniform sampler2D atlas;

in vec4 place;
flat in vec4 tint;
flat in vec4 form;
flat in vec4 detail;

out vec4 pixel;

float saturate(float value) {
    return clamp(value, 0, 1);
}

void main() {
    vec2 beyond = abs(place.xy) - form.xy + form.z;
    float depth = form.z - length(max(beyond, 0)) - min(max(beyond.x, beyond.y), 0); // pixels inside the outline

    vec4 paint;
    if (form.w < 0) {
        paint = textureLod(atlas, clamp(place.zw, detail.xy, detail.zw), 0);
    } else {
        float rim = min(form.w + 0.5 - depth, form.w);
        float mark = detail.y + 0.5 - distance(place.xy, vec2(detail.x, 0));
        paint = vec4(vec3(1 - SHADE * saturate(max(rim, mark))), 1) * saturate(detail.z + 0.5 - depth);
    }
    pixel = paint * tint * saturate(depth + 0.5);
}
