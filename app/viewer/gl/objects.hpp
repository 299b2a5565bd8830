// Owners of OpenGL objects. Each is made, used and destroyed with its context current.
#pragma once

#include <glad/glad.h>

#include <array>
#include <string_view>
#include <utility>

namespace holosum::viewer::gl {

using Size = std::array<int, 2>;

/// A name from glGen..., for glDelete...
template <auto& generate, auto& destroy>
class Name {
 public:
  Name() { generate(1, &name_); }
  Name(Name&& other) noexcept : name_(std::exchange(other.name_, 0)) {}
  Name& operator=(Name&& other) noexcept {
    std::swap(name_, other.name_);
    return *this;
  }
  ~Name() { destroy(1, &name_); }

  [[nodiscard]] GLuint get() const { return name_; }

 private:
  GLuint name_ = 0;
};

using TextureName = Name<glGenTextures, glDeleteTextures>;
using BufferName = Name<glGenBuffers, glDeleteBuffers>;
using VertexArrayName = Name<glGenVertexArrays, glDeleteVertexArrays>;
using FramebufferName = Name<glGenFramebuffers, glDeleteFramebuffers>;
using RenderbufferName = Name<glGenRenderbuffers, glDeleteRenderbuffers>;

/// Binds a texture of one level, with no filter.
void bind_unfiltered(GLenum target, const TextureName& texture);

class Program {
 public:
  /// Takes the names of two files in shaders/. Throws std::runtime_error, with the driver's log.
  Program(std::string_view vertex, std::string_view fragment);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program() { glDeleteProgram(name_); }

  void use() const { glUseProgram(name_); }
  [[nodiscard]] GLint uniform(const char* name) const { return glGetUniformLocation(name_, name); }
  void set(const char* name, int value) const { glUniform1i(uniform(name), value); }
  void set(const char* name, double value) const { glUniform1f(uniform(name), static_cast<float>(value)); }

 private:
  GLuint name_;
};

/// A fragment shader that runs at every pixel of the target.
class Pass : public Program {
 public:
  explicit Pass(std::string_view fragment) : Program("cover.vert", fragment) {}
  void draw() const;

 private:
  VertexArrayName no_vertices_;
};

/// A texture to draw into. Its first row is the top, as Dear ImGui shows it.
class Target {
 public:
  enum class Depth { kWithout, kWith };
  explicit Target(GLint format = GL_RGBA8, Depth depth = Depth::kWithout) : format_(format), depth_(depth) {}

  /// Binds it at this size, cleared to transparent.
  void begin(Size size);
  [[nodiscard]] GLuint texture() const { return texture_.get(); }

 private:
  GLint format_;
  Depth depth_;
  Size size_{};
  FramebufferName framebuffer_;
  TextureName texture_;
  RenderbufferName depths_;
};

}  // namespace holosum::viewer::gl
