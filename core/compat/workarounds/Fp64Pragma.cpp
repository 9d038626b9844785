#include "core/compat/WorkaroundInfo.h"

namespace kernlathe {

WorkaroundInfo describeFp64Pragma()
{
    return {
        .remedy = "Adds the pragma that enables double.", .extension = "cl_khr_fp64", .logPhrases = {"cl_khr_fp64"}};
}

} // namespace kernlathe
