#version 330 core
// A PreviewPoint. Those that light the hologram keep their colour; the rest are dimmed.

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 shade;
layout(location = 2) in uint state;

uniform mat3 linear;
uniform vec3 offset;
uniform float diameter;

out vec3 tint;

const uint kLit = 0u, kHidden = 1u;

void main() {
  vec3 clip = linear * position + offset;
  gl_Position = vec4(clip.xy, clamp(clip.z, -0.999, 0.999), 1.0);
  gl_PointSize = diameter;
  tint = state == kLit ? mix(shade, vec3(1.0), 0.06) : state == kHidden ? vec3(0.17, 0.19, 0.23) : vec3(0.55, 0.2, 0.18);
}
