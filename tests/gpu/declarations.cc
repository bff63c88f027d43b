/* Our declarations of CUDA and OpenCL against the real headers. It only has to compile. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <cuda.h>

#include "engine/gpu/cuda_api.h"
#include "engine/gpu/opencl_api.h"

#include <cstdint>
#include <type_traits>

/* Whether two types are passed alike. */
template <class A, class B> constexpr bool alike()
{
    if constexpr (std::is_pointer_v<A> != std::is_pointer_v<B>)
        return false;
    else if constexpr (!std::is_pointer_v<A>)
        return sizeof(A) == sizeof(B);
    else if constexpr (std::is_void_v<std::remove_pointer_t<A>>)
        return true;
    else
        return alike<std::remove_pointer_t<A>, std::remove_pointer_t<B>>();
}

template <class R, class... As, class S, class... Bs>
constexpr bool agree(R (*)(As...), S (*)(Bs...))
{
    return alike<R, S>() && (alike<As, Bs>() && ...);
}

constexpr bool same_text(const char *a, const char *b)
{
    return *a == *b && (!*a || same_text(a + 1, b + 1));
}

/* NVIDIA's header renames a function that has a later version. */
#define TEXT(name) #name
#define FUNCTION(result, name, ...)                                                                \
    static_assert(agree(static_cast<result (*)(__VA_ARGS__)>(nullptr), name), #name);              \
    static_assert(same_text(#name, TEXT(name)), #name " has a later version");
#define CONSTANT(name, value) static_assert((name) == (value), #name);

FA_CUDA_FUNCTIONS(FUNCTION)
FA_CUDA_CONSTANTS(CONSTANT)
FA_OPENCL_FUNCTIONS(FUNCTION)
FA_OPENCL_CONSTANTS(CONSTANT)
