// What a back end is asked to launch. Each kind of work is a numbered list of units that do not depend on each other,
// so any range of them can be one launch, and how they are packed cannot change a byte.
#pragma once

#include <variant>

#include "core/engine/work/adjoint_work.hpp"
#include "core/engine/work/array_work.hpp"
#include "core/engine/work/reference_work.hpp"
#include "core/engine/work/sample_work.hpp"

namespace holosum::engine {

using Work =
    std::variant<DirectWork, PatchWork, CollectWork, CensusWork, WeightWork, EnvelopeWork, ColumnWork, TexelWork,
                 DirectAdjointWork, PatchAdjointWork, StagingWork, FromTexelsWork, EnvelopeAdjointWork, ScatterWork,
                 RestateWork, SwitchOnWork, ChainWork, TaperWork, ResampleWork, AddWork, ReferenceWork,
                 ReferenceAdjointWork, PickWork, PowerWork, DiscordWork, TextbookWork>;

}  // namespace holosum::engine
