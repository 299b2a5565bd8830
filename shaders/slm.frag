#version 330 core
// One texel to each pixel from the top left corner, with nothing between the frame's level and the pixel's value.

uniform usampler2DArray planes;
uniform int height;  // Of the window.
uniform int bits;

out vec4 colour;

void main() {
  ivec2 texel = ivec2(gl_FragCoord.x, height - 1 - int(gl_FragCoord.y));
  ivec3 size = textureSize(planes, 0);
  if (any(greaterThanEqual(texel, size.xy))) discard;

  uvec3 levels;
  for (int i = 0; i < 3; ++i) levels[i] = texelFetch(planes, ivec3(texel, min(i, size.z - 1)), 0).r;
  levels = bits == 1 ? levels * 255u : levels >> (bits - 8);
  colour = vec4(vec3(levels) / 255.0, 1.0);
}
