#pragma once

#include <memory>

#include "core/optics/encoder_on.hpp"
#include "core/optics/modulator_on.hpp"
#include "core/optics/optics.hpp"
#include "core/optics/painter_on.hpp"
#include "core/optics/propagator_on.hpp"

namespace holosum {

/// The Optics of a back end, from its executor, its Fourier transform and its error diffusion.
template <class Transform, class Diffuser, class Executor>
Optics optics_on(const Executor& executor) {
  Optics optics{&executor.memory(), std::make_unique<EncoderOn<Executor, Diffuser>>(executor),
                std::make_unique<PropagatorOn<Executor, Transform>>(executor)};
  optics.painter = std::make_unique<PainterOn<Executor>>(executor, *optics.propagator);
  optics.make_modulator = [executor] { return std::make_unique<ModulatorOn<Executor, Transform>>(executor); };
  return optics;
}

}  // namespace holosum
