#version 330 core
// One texel to each pixel from the top left corner, with nothing between the frame's level and the pixel's value.

uniform usampler2DArray planes;
uniform int height;  // Of the window.
uniform int bits;
uniform bool santec;

out vec4 colour;

void main() {
  ivec2 texel = ivec2(gl_FragCoord.x, height - 1 - int(gl_FragCoord.y));
  ivec3 size = textureSize(planes, 0);
  if (any(greaterThanEqual(texel, size.xy))) discard;

  uvec3 levels;
  for (int i = 0; i < 3; ++i) levels[i] = texelFetch(planes, ivec3(texel, min(i, size.z - 1)), 0).r;
  if (santec) {
    // 3, 3 and 4 of a level's 10 bits, in the top of red, green and blue.
    uint level = bits > 10 ? levels.r >> (bits - 10) : levels.r << (10 - bits);
    levels = uvec3((level >> 7) << 5, ((level >> 4) & 7u) << 5, (level & 15u) << 4);
  } else {
    levels = bits == 1 ? levels * 255u : levels >> (bits - 8);
  }
  colour = vec4(vec3(levels) / 255.0, 1.0);
}
