// SPDX-License-Identifier: MIT OR Apache-2.0
// Statuses, views and ownership. Include blendlane.hpp instead.
#pragma once

#include <cstring>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "../blendlane.h"

namespace blendlane {

enum class Code : BlendlaneStatus {
    Ok = BLENDLANE_STATUS_OK,
    BadPointer = BLENDLANE_STATUS_BAD_POINTER,
    Overlap = BLENDLANE_STATUS_OVERLAP,
    UnknownEnum = BLENDLANE_STATUS_UNKNOWN_ENUM,
    WrongLength = BLENDLANE_STATUS_WRONG_LENGTH,
    OutOfRange = BLENDLANE_STATUS_OUT_OF_RANGE,
    BadValue = BLENDLANE_STATUS_BAD_VALUE,
    TooMany = BLENDLANE_STATUS_TOO_MANY,
    BadHandle = BLENDLANE_STATUS_BAD_HANDLE,
    Unsupported = BLENDLANE_STATUS_UNSUPPORTED,
    NoSolution = BLENDLANE_STATUS_NO_SOLUTION,
    Io = BLENDLANE_STATUS_IO,
    Internal = BLENDLANE_STATUS_INTERNAL,
    BadData = BLENDLANE_STATUS_BAD_DATA,
    NotFound = BLENDLANE_STATUS_NOT_FOUND,
};

/// How a call went.
class [[nodiscard]] Status {
  public:
    Status(BlendlaneStatus code, const char *message = nullptr) : code_(code), message_(message) {}
    bool ok() const { return code_ == BLENDLANE_STATUS_OK; }
    Code code() const { return Code(code_); }
    /// Why it failed. Read it before this thread's next failure.
    const char *message() const { return ok() ? "" : message_ ? message_ : blendlane_last_error(); }

  private:
    BlendlaneStatus code_;
    const char *message_;
};

/// A pointer and a count. It views an array, or anything with `data()` and `size()`.
template <class T> class Span {
    template <class Item>
    using IfViews = std::enable_if_t<std::is_convertible_v<Item (*)[], T (*)[]>>;

  public:
    constexpr Span() = default;
    template <class Item, class = IfViews<Item>>
    constexpr Span(Item *data, size_t size) : data_(data), size_(size) {}
    template <class Items,
              class = IfViews<std::remove_pointer_t<decltype(std::data(std::declval<Items &>()))>>>
    constexpr Span(Items &&items) : data_(std::data(items)), size_(std::size(items)) {}
    /// A list in braces lasts only until the end of the statement that has it.
    template <class Item = T, class = std::enable_if_t<std::is_const_v<Item>>>
    constexpr Span(std::initializer_list<std::remove_const_t<T>> items)
        : data_(std::data(items)), size_(items.size()) {}

    constexpr T *data() const { return data_; }
    constexpr size_t size() const { return size_; }
    constexpr T *begin() const { return data_; }
    constexpr T *end() const { return data_ + size_; }
    constexpr T &operator[](size_t index) const { return data_[index]; }

  private:
    T *data_ = nullptr;
    size_t size_ = 0;
};

enum class Backend : BlendlaneBackend {
    Best = BLENDLANE_BACKEND_BEST,
    Scalar = BLENDLANE_BACKEND_SCALAR,
    Portable = BLENDLANE_BACKEND_PORTABLE,
    Avx2 = BLENDLANE_BACKEND_AVX2,
    Avx512 = BLENDLANE_BACKEND_AVX512,
};

enum class Mode : BlendlaneMode {
    Absolute = BLENDLANE_MODE_ABSOLUTE,
    Relative = BLENDLANE_MODE_RELATIVE,
    Override = BLENDLANE_MODE_OVERRIDE,
    Additive = BLENDLANE_MODE_ADDITIVE,
};

using Transform = BlendlaneTransform;
using Name = BlendlaneName;
inline constexpr Transform identity = BLENDLANE_TRANSFORM_IDENTITY;

namespace detail {

template <class Enum> constexpr uint32_t number(Enum value) { return static_cast<uint32_t>(value); }

/// A typed struct repeats the layout of the C struct `T::Raw`. Only the library uses it as that
/// type, so the compiler's rules on aliasing do not come into it.
template <class T, class = void> struct RawOf { using Type = T; };
template <class T> struct RawOf<T, std::void_t<typename T::Raw>> {
    using Type = std::conditional_t<std::is_const_v<T>, const typename T::Raw, typename T::Raw>;
    static_assert(std::is_standard_layout_v<T> && sizeof(T) == sizeof(Type));
    static_assert(alignof(T) == alignof(Type));
};

/// The arguments that C takes for one of ours. A view is a pointer and a count.
template <class T> auto in_c(const T &value) {
    std::conditional_t<std::is_enum_v<T>, uint32_t, typename RawOf<T>::Type> copy;
    std::memcpy(&copy, &value, sizeof copy);
    return std::tuple(copy);
}
template <class T> auto in_c(T *pointer) {
    return std::tuple(reinterpret_cast<typename RawOf<T>::Type *>(pointer));
}
template <class T> auto in_c(const std::optional<T> &one) { return in_c(one ? &*one : nullptr); }
template <class T> auto in_c(Span<T> all) {
    return std::tuple_cat(in_c(all.data()), std::tuple(all.size()));
}

/// Calls a C function with what `in_c` makes of each argument.
template <class F, class... Ours> Status call(F function, const Ours &...arguments) {
    return std::apply(function, std::tuple_cat(in_c(arguments)...));
}

/// The refusal of two views whose lengths differ, where C takes one count for both.
#define BLENDLANE_SAME_SIZE(a, b)                                                                  \
    if ((a).size() != (b).size()) {                                                                \
        return Status(BLENDLANE_STATUS_WRONG_LENGTH, "`" #a "` and `" #b "` differ in length");    \
    }                                                                                              \
    static_assert(true)

/// Owns a C object. It is one pointer, so an array of them is an array of C's pointers.
template <class C, void (*destroy)(C *)> class Object {
  public:
    using Raw = const C *;
    Object() = default;
    Object(Object &&other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
    Object &operator=(Object &&other) noexcept {
        adopt(std::exchange(other.object_, nullptr));
        return *this;
    }
    ~Object() { destroy(object_); }

    explicit operator bool() const { return object_ != nullptr; }
    const C *get() const { return object_; }
    C *get_mut() { return object_; }
    /// Takes over an object that C made.
    void adopt(C *object) { destroy(std::exchange(object_, object)); }
    /// Adopts what the C function `make` writes to its last argument, if it succeeds.
    template <class F, class... Ours> Status adopt_from(F make, const Ours &...arguments) {
        C *made = nullptr;
        const Status status = detail::call(make, arguments..., &made);
        if (status.ok()) {
            adopt(made);
        }
        return status;
    }

  protected:
    /// Calls a C function whose first argument is this object.
    template <class F, class... Ours> Status call(F function, const Ours &...arguments) const {
        return detail::call(function, get(), arguments...);
    }
    template <class F, class... Ours> Status call(F function, const Ours &...arguments) {
        return detail::call(function, get_mut(), arguments...);
    }

  private:
    C *object_ = nullptr;
};

} // namespace detail

inline std::string_view text(Name name) { return {name.bytes, name.count}; }
inline const char *version() { return blendlane_version(); }
inline const char *name(Backend backend) { return blendlane_backend_name(detail::number(backend)); }
inline bool is_available(Backend backend) {
    return blendlane_backend_is_available(detail::number(backend));
}
inline Status set_allocator(BlendlaneAllocateFn allocate, BlendlaneDeallocateFn deallocate,
                            void *user = nullptr) {
    return blendlane_set_allocator(allocate, deallocate, user);
}

} // namespace blendlane
