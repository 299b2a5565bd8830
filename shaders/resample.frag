#version 330 core
// Scales a picture along one axis.
//
// A hologram is full of fringes near the grid's highest frequency, and a mipmap's box filter folds them into rings
// that are not there. So a shrunken picture is filtered from its own texels with a Gaussian of sigma 0.7 pixels, which
// passes exp(-2 pi^2 sigma^2 f^2): 9% at the screen's highest frequency and 6e-5 of what would fold to zero.
// An enlarged one is filtered with a box of one pixel, so that texels stay square and keep their exact values.

uniform sampler2D picture;
uniform int axis;
uniform float start;   // Where the target's first edge lies in the picture, in texels.
uniform float stride;  // Texels per pixel.
uniform int first;     // The picture's row or column at the target's first, along the other axis.
uniform bool decode;   // The picture holds light in sRGB, and is to be averaged as light.
uniform bool encode;

out vec4 colour;

const float kSigma = 0.7;

void main() {
  ivec2 texel = ivec2(gl_FragCoord.xy) + first;
  float centre = start + gl_FragCoord[axis] * stride;
  int size = textureSize(picture, 0)[axis];
  if (centre < 0.0 || centre > float(size)) discard;

  bool shrunken = stride > 1.0;
  float reach = (shrunken ? 3.0 * kSigma : 0.5) * stride;
  int last = min(int(centre + reach), size - 1);
  vec3 sum = vec3(0.0);
  float total = 0.0;
  for (int i = max(int(centre - reach), 0); i <= last; ++i) {
    float offset = float(i) + 0.5 - centre;
    float sigmas = offset / (kSigma * stride);
    float weight = shrunken ? exp(-0.5 * sigmas * sigmas) : min(offset + 0.5, reach) - max(offset - 0.5, -reach);
    texel[axis] = i;
    vec3 value = texelFetch(picture, texel, 0).rgb;
    sum += weight * (decode ? value * value : value);  // A gamma of 2 is close enough, as it is undone below.
    total += weight;
  }
  colour = vec4(encode ? sqrt(sum / total) : sum / total, 1.0);
}
