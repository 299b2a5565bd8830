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
uniform bool peaks;    // It holds points of light, which a mean would dim to nothing: a pixel takes the brightest.

out vec4 colour;

const float kSigma = 0.7;

float weight(int texel, float centre) {
  float offset = float(texel) + 0.5 - centre;
  float sigmas = offset / (kSigma * stride);
  return stride > 1.0 ? exp(-0.5 * sigmas * sigmas) : min(offset + 0.5, stride / 2.0) - max(offset - 0.5, -stride / 2.0);
}

void main() {
  vec2 at = gl_FragCoord.xy + float(first);
  vec2 size = vec2(textureSize(picture, 0));
  float centre = start + gl_FragCoord[axis] * stride;
  if (centre < 0.0 || centre > size[axis]) discard;

  float reach = (stride > 1.0 ? 3.0 * kSigma : 0.5) * stride;
  int last = min(int(centre + reach), int(size[axis]) - 1);
  // One linearly filtered read gives the weighted mean of two texels, unless each has to be decoded first.
  bool in_pairs = stride > 1.0 && !decode && !peaks;
  vec3 sum = vec3(0.0);
  float total = 0.0;
  vec3 peak = vec3(0.0);
  for (int i = max(int(centre - reach), 0); i <= last; i += in_pairs ? 2 : 1) {
    float second = in_pairs && i < last ? weight(i + 1, centre) : 0.0;
    float both = weight(i, centre) + second;
    at[axis] = float(i) + 0.5 + (in_pairs ? second / both : 0.0);
    vec3 value = in_pairs ? textureLod(picture, at / size, 0.0).rgb : texelFetch(picture, ivec2(at), 0).rgb;
    vec3 weighed = both * (decode ? value * value : value);  // A gamma of 2 is close enough, as it is undone below.
    sum += weighed;
    peak = max(peak, weighed);
    total += both;
  }
  vec3 shown = peaks && stride > 1.0 ? peak : sum / total;
  colour = vec4(encode ? sqrt(shown) : shown, 1.0);
}
