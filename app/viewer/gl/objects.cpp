#include "app/viewer/gl/objects.hpp"

#include <stdexcept>
#include <string>

#include "app/viewer/resources.hpp"

namespace holosum::viewer::gl {
namespace {

void attach(GLuint program, GLenum stage, std::string_view file) {
  const std::string_view source = resource(file);
  const char* text = source.data();
  const auto length = static_cast<GLint>(source.size());
  const GLuint shader = glCreateShader(stage);
  glShaderSource(shader, 1, &text, &length);
  glCompileShader(shader);
  glAttachShader(program, shader);
  glDeleteShader(shader);  // It lasts as long as the program.

  GLint compiled = GL_FALSE;
  glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
  if (compiled == GL_TRUE) return;
  std::array<char, 1024> log{};
  glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
  throw std::runtime_error("OpenGL could not compile " + std::string(file) + ": " + log.data());
}

}  // namespace

void bind_unfiltered(GLenum target, const TextureName& texture) {
  glBindTexture(target, texture.get());
  glTexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTexParameteri(target, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  glTexParameteri(target, GL_TEXTURE_MAX_LEVEL, 0);
}

Program::Program(std::string_view vertex, std::string_view fragment) : name_(glCreateProgram()) {
  attach(name_, GL_VERTEX_SHADER, vertex);
  attach(name_, GL_FRAGMENT_SHADER, fragment);
  glLinkProgram(name_);
  GLint linked = GL_FALSE;
  glGetProgramiv(name_, GL_LINK_STATUS, &linked);
  if (linked != GL_TRUE) throw std::runtime_error("OpenGL could not link " + std::string(fragment));
}

void Pass::draw() const {
  glBindVertexArray(no_vertices_.get());
  glDrawArrays(GL_TRIANGLES, 0, 3);
}

void Target::begin(Size size) {
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_.get());
  if (std::exchange(size_, size) != size) {
    bind_unfiltered(GL_TEXTURE_2D, texture_);
    glTexImage2D(GL_TEXTURE_2D, 0, format_, size[0], size[1], 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture_.get(), 0);
    if (depth_ == Depth::kWith) {
      glBindRenderbuffer(GL_RENDERBUFFER, depths_.get());
      glRenderbufferStorage(GL_RENDERBUFFER, GL_DEPTH_COMPONENT24, size[0], size[1]);
      glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_RENDERBUFFER, depths_.get());
    }
  }
  glViewport(0, 0, size[0], size[1]);
  glClearColor(0, 0, 0, 0);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
}

}  // namespace holosum::viewer::gl
