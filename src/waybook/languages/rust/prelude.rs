// As much of the standard library as it takes to follow types through it. It is read, never compiled:
// `_` is a type that is not followed, and all the iterator adaptors are one type, `Iter`.

// ---- Types that the lowering names, and Rust has no name for.

struct tuple;
struct slice<T>;
struct array<T>;
struct pointer<T>;
struct integer;
struct float;
struct Bounds; // `A + B`
struct Qualified; // `<T as Trait>`
struct Async<T>;
struct Iter<T>;
struct Guard<T>; // of a lock or a cell
struct Collected<T>; // what `collect` gives, until a declared type says more

// What a `Result` or an `Option` has from the crates that add context to errors.
trait WithContext<T> {
    fn context(self) -> Result<T, _>; fn with_context(self) -> Result<T, _>;
    fn wrap_err(self) -> Result<T, _>; fn wrap_err_with(self) -> Result<T, _>;
}
impl<T> WithContext<T> for Option<T> {}
impl<T, E> WithContext<T> for Result<T, E> {}

// How an external generic type usually gives up its first type argument.
trait Wrapper<T> {
    fn into_inner(self) -> T; fn get_ref(&self) -> &T; fn get_mut(&mut self) -> &mut T;
    fn into_body(self) -> T; fn body(&self) -> &T; fn body_mut(&mut self) -> &mut T;
}

// What is left of `Pin` on a field that `project` gave.
trait Pinned { fn as_mut(&mut self) -> Self; }

// A method that a macro wrote for one of the repository's types: it may give anything.
fn __generated() -> _;

// What a type has by a derive or a blanket `impl`, or by custom, if nothing else is found.
trait Derived {
    fn clone(&self) -> Self;
    fn to_owned(&self) -> Self;
    fn to_string(&self) -> String;
    fn into(self) -> _;
    fn try_into(self) -> Result<_, _>;
    fn eq(&self) -> bool;
    fn ne(&self) -> bool;
    fn cmp(&self) -> std::cmp::Ordering;
    fn partial_cmp(&self) -> Option<std::cmp::Ordering>;
    fn hash(&self);
    fn fmt(&self) -> std::fmt::Result;
    fn project(self) -> Self; // a pinned struct's fields
    fn new() -> Self;
    fn with_capacity() -> Self;
    fn parse() -> Self; // a command line
    fn parse_from() -> Self;
    fn from_args() -> Self;
    fn default() -> Self;
    fn from() -> Self;
    fn from_iter() -> Self;
    fn try_from() -> Result<Self, _>;
    fn from_str() -> Result<Self, _>;
    fn deserialize() -> Result<Self, _>;
}

struct bool; struct char; struct str; struct f32; struct f64;
struct i8; struct i16; struct i32; struct i64; struct i128; struct isize;
struct u8; struct u16; struct u32; struct u64; struct u128; struct usize;

// ---- Traits

trait Clone { fn clone(&self) -> Self; }
trait Default { fn default() -> Self; }
trait Drop {}
trait PartialEq<R> { fn eq(&self, other: &R) -> bool; fn ne(&self, other: &R) -> bool; }
trait Eq: PartialEq {}
trait PartialOrd<R>: PartialEq { fn partial_cmp(&self, other: &R) -> Option<std::cmp::Ordering>; }
trait Ord: PartialOrd {
    fn cmp(&self) -> std::cmp::Ordering;
    fn max(self) -> Self; fn min(self) -> Self; fn clamp(self) -> Self;
}
trait From<T> { fn from(value: T) -> Self; }
trait Into<T> { fn into(self) -> T; }
trait TryFrom<T> { type Error; fn try_from(value: T) -> Result<Self, Self::Error>; }
trait TryInto<T> { type Error; fn try_into(self) -> Result<T, Self::Error>; }
trait AsRef<T> { fn as_ref(&self) -> &T; }
trait AsMut<T> { fn as_mut(&mut self) -> &mut T; }
trait ToString { fn to_string(&self) -> String; }
trait ToOwned { type Owned; fn to_owned(&self) -> Self::Owned; }
trait Extend<T> { fn extend(&mut self); }
trait FromIterator<T> { fn from_iter() -> Self; }
trait Future { type Output; fn poll(self) -> std::task::Poll<Self::Output>; }
trait IntoIterator {
    type Item;
    type IntoIter: Iterator<Item = Self::Item>;
    fn into_iter(self) -> Iter<Self::Item>;
}
trait ExactSizeIterator: Iterator { fn len(&self) -> usize; }
trait DoubleEndedIterator: Iterator { fn next_back(&mut self) -> Option<Self::Item>; }
trait Iterator {
    type Item;
    fn next(&mut self) -> Option<Self::Item>;
    fn nth(&mut self) -> Option<Self::Item>;
    fn last(self) -> Option<Self::Item>;
    fn min(self) -> Option<Self::Item>;
    fn max(self) -> Option<Self::Item>;
    fn count(self) -> usize;
    fn size_hint(&self) -> (usize, Option<usize>);
    fn into_iter(self) -> Self;
    fn by_ref(&mut self) -> &mut Self;
    fn rev(self) -> Iter<Self::Item>;
    fn skip(self) -> Iter<Self::Item>;
    fn take(self) -> Iter<Self::Item>;
    fn step_by(self) -> Iter<Self::Item>;
    fn chain(self) -> Iter<Self::Item>;
    fn cycle(self) -> Iter<Self::Item>;
    fn fuse(self) -> Iter<Self::Item>;
    fn peekable(self) -> Iter<Self::Item>;
    fn cloned(self) -> Iter<Self::Item>;
    fn copied(self) -> Iter<Self::Item>;
    fn enumerate(self) -> Iter<(usize, Self::Item)>;
    fn zip<U: IntoIterator>(self, other: U) -> Iter<(Self::Item, U::Item)>;
    fn flatten(self) -> Iter<<Self::Item as IntoIterator>::Item>;
    fn map<B>(self, f: fn(Self::Item) -> B) -> Iter<B>;
    fn flat_map<U: IntoIterator>(self, f: fn(Self::Item) -> U) -> Iter<U::Item>;
    fn filter(self, f: fn(&Self::Item)) -> Iter<Self::Item>;
    fn inspect(self, f: fn(&Self::Item)) -> Iter<Self::Item>;
    fn skip_while(self, f: fn(&Self::Item)) -> Iter<Self::Item>;
    fn take_while(self, f: fn(&Self::Item)) -> Iter<Self::Item>;
    fn filter_map<B>(self, f: fn(Self::Item) -> Option<B>) -> Iter<B>;
    fn map_while<B>(self, f: fn(Self::Item) -> Option<B>) -> Iter<B>;
    fn scan<S, B>(self, state: S, f: fn(&mut S, Self::Item) -> Option<B>) -> Iter<B>;
    fn find(&mut self, f: fn(&Self::Item)) -> Option<Self::Item>;
    fn rfind(&mut self, f: fn(&Self::Item)) -> Option<Self::Item>;
    fn find_map<B>(&mut self, f: fn(Self::Item) -> Option<B>) -> Option<B>;
    fn position(&mut self, f: fn(Self::Item)) -> Option<usize>;
    fn rposition(&mut self, f: fn(Self::Item)) -> Option<usize>;
    fn any(&mut self, f: fn(Self::Item)) -> bool;
    fn all(&mut self, f: fn(Self::Item)) -> bool;
    fn for_each(self, f: fn(Self::Item));
    fn try_for_each<R>(&mut self, f: fn(Self::Item) -> R) -> R;
    fn fold<B>(self, first: B, f: fn(B, Self::Item) -> B) -> B;
    fn rfold<B>(self, first: B, f: fn(B, Self::Item) -> B) -> B;
    fn try_fold<B, R>(&mut self, first: B, f: fn(B, Self::Item) -> R) -> R;
    fn reduce(self, f: fn(Self::Item, Self::Item)) -> Option<Self::Item>;
    fn min_by(self, f: fn(&Self::Item, &Self::Item)) -> Option<Self::Item>;
    fn max_by(self, f: fn(&Self::Item, &Self::Item)) -> Option<Self::Item>;
    fn min_by_key(self, f: fn(&Self::Item)) -> Option<Self::Item>;
    fn max_by_key(self, f: fn(&Self::Item)) -> Option<Self::Item>;
    fn partition(self, f: fn(&Self::Item)) -> (Collected<Self::Item>, Collected<Self::Item>);
    fn collect(self) -> Collected<Self::Item>;
    fn unzip(self) -> (Collected<Self::Item::First>, Collected<Self::Item::Second>);
    fn sum<S>(self) -> S;
    fn product<S>(self) -> S;
    // Those of itertools.
    fn tuple_windows(self) -> Iter<(Self::Item, Self::Item)>;
    fn collect_vec(self) -> Vec<Self::Item>;
    fn sorted(self) -> Iter<Self::Item>; fn unique(self) -> Iter<Self::Item>;
    fn dedup(self) -> Iter<Self::Item>;
    fn sorted_by(self, f: fn(&Self::Item, &Self::Item)) -> Iter<Self::Item>;
    fn sorted_by_key(self, f: fn(&Self::Item)) -> Iter<Self::Item>;
    fn unique_by(self, f: fn(&Self::Item)) -> Iter<Self::Item>;
}

impl<T> Iterator for Iter<T> { type Item = T; }
impl<T> Iter<T> {
    fn len(&self) -> usize;
    fn next_back(&mut self) -> Option<T>;
    fn peek(&mut self) -> Option<&T>;
    fn peek_mut(&mut self) -> Option<&mut T>;
    fn next_if(&mut self, f: fn(&T)) -> Option<T>;
    fn as_slice(&self) -> &[T];
    fn as_str(&self) -> &str;
}
impl<A, B> (A, B) { type First = A; type Second = B; }
impl<T> Future for Async<T> { type Output = T; }
impl<T> std::ops::Deref for Guard<T> { type Target = T; }
impl<T> std::ops::Deref for Collected<T> { type Target = Vec<T>; }
impl<T> std::ops::Deref for array<T> { type Target = [T]; }
impl<T> IntoIterator for array<T> { type Item = T; }
impl<T> IntoIterator for &array<T> { type Item = &T; }
impl<T> array<T> { fn map<U>(self, f: fn(T) -> U) -> [U; 0]; }
impl<T> pointer<T> {
    fn as_ref(self) -> Option<&T>; fn as_mut(self) -> Option<&mut T>; fn read(self) -> T;
    fn add(self) -> Self; fn sub(self) -> Self; fn offset(self) -> Self; fn cast<U>(self) -> *const U;
}
impl bool {
    fn then<T>(self, f: fn() -> T) -> Option<T>;
    fn then_some<T>(self, value: T) -> Option<T>;
}

// ---- Option and Result

enum Option<T> { None, Some(T) }
pub use Option::{None, Some};
impl<T> IntoIterator for Option<T> { type Item = T; }
impl<T> Option<T> {
    fn unwrap(self) -> T; fn expect(self) -> T; fn unwrap_or_default(self) -> T;
    fn unwrap_unchecked(self) -> T;
    fn unwrap_or(self, other: T) -> T;
    fn unwrap_or_else(self, f: fn() -> T) -> T;
    fn is_some(&self) -> bool; fn is_none(&self) -> bool;
    fn is_some_and(self, f: fn(T)) -> bool;
    fn is_none_or(self, f: fn(T)) -> bool;
    fn as_ref(&self) -> Option<&T>; fn as_mut(&mut self) -> Option<&mut T>;
    fn as_pin_mut(self) -> Option<&mut T>;
    fn as_deref(&self) -> Option<&T::Target>; fn as_deref_mut(&mut self) -> Option<&mut T::Target>;
    fn take(&mut self) -> Option<T>;
    fn take_if(&mut self, f: fn(&mut T)) -> Option<T>;
    fn replace(&mut self, value: T) -> Option<T>;
    fn insert(&mut self, value: T) -> &mut T;
    fn get_or_insert(&mut self, value: T) -> &mut T;
    fn get_or_insert_with(&mut self, f: fn() -> T) -> &mut T;
    fn get_or_insert_default(&mut self) -> &mut T;
    fn map<U>(self, f: fn(T) -> U) -> Option<U>;
    fn map_or<U>(self, other: U, f: fn(T) -> U) -> U;
    fn map_or_else<U>(self, other: fn() -> U, f: fn(T) -> U) -> U;
    fn and<U>(self, other: Option<U>) -> Option<U>;
    fn and_then<U>(self, f: fn(T) -> Option<U>) -> Option<U>;
    fn or(self, other: Option<T>) -> Option<T>;
    fn xor(self, other: Option<T>) -> Option<T>;
    fn or_else(self, f: fn() -> Option<T>) -> Option<T>;
    fn filter(self, f: fn(&T)) -> Option<T>;
    fn inspect(self, f: fn(&T)) -> Option<T>;
    fn ok_or<E>(self, error: E) -> Result<T, E>;
    fn ok_or_else<E>(self, f: fn() -> E) -> Result<T, E>;
    fn zip<U>(self, other: Option<U>) -> Option<(T, U)>;
    fn flatten(self) -> T;
    fn iter(&self) -> Iter<&T>; fn iter_mut(&mut self) -> Iter<&mut T>;
}
impl<T> Option<&T> { fn cloned(self) -> Option<T>; fn copied(self) -> Option<T>; }
impl<T, E> Option<Result<T, E>> { fn transpose(self) -> Result<Option<T>, E>; }

enum Result<T, E> { Ok(T), Err(E) }
pub use Result::{Err, Ok};
impl<T, E> IntoIterator for Result<T, E> { type Item = T; }
impl<T, E> Result<T, E> {
    fn unwrap(self) -> T; fn expect(self) -> T; fn unwrap_or_default(self) -> T;
    fn unwrap_or(self, other: T) -> T;
    fn unwrap_or_else(self, f: fn(E) -> T) -> T;
    fn unwrap_err(self) -> E; fn expect_err(self) -> E;
    fn is_ok(&self) -> bool; fn is_err(&self) -> bool;
    fn is_ok_and(self, f: fn(T)) -> bool;
    fn is_err_and(self, f: fn(E)) -> bool;
    fn ok(self) -> Option<T>; fn err(self) -> Option<E>;
    fn as_ref(&self) -> Result<&T, &E>; fn as_mut(&mut self) -> Result<&mut T, &mut E>;
    fn as_deref(&self) -> Result<&T::Target, &E>;
    fn cloned(self) -> Self; fn copied(self) -> Self;
    fn map<U>(self, f: fn(T) -> U) -> Result<U, E>;
    fn map_or<U>(self, other: U, f: fn(T) -> U) -> U;
    fn map_or_else<U>(self, other: fn(E) -> U, f: fn(T) -> U) -> U;
    fn map_err<F>(self, f: fn(E) -> F) -> Result<T, F>;
    fn inspect(self, f: fn(&T)) -> Self;
    fn inspect_err(self, f: fn(&E)) -> Self;
    fn and<U>(self, other: Result<U, E>) -> Result<U, E>;
    fn and_then<U>(self, f: fn(T) -> Result<U, E>) -> Result<U, E>;
    fn or<F>(self, other: Result<T, F>) -> Result<T, F>;
    fn or_else<F>(self, f: fn(E) -> Result<T, F>) -> Result<T, F>;
    fn iter(&self) -> Iter<&T>;
}
impl<T, E> Result<Option<T>, E> { fn transpose(self) -> Option<Result<T, E>>; }

// ---- Text

struct String;
impl std::ops::Deref for String { type Target = str; }
impl String {
    fn new() -> String; fn with_capacity() -> String; fn from_utf8() -> Result<String, _>;
    fn from_utf8_lossy() -> std::borrow::Cow<str>;
    fn as_str(&self) -> &str; fn into_bytes(self) -> Vec<u8>; fn len(&self) -> usize;
    fn is_empty(&self) -> bool;
    fn push(&mut self); fn push_str(&mut self); fn pop(&mut self) -> Option<char>; fn clear(&mut self);
    fn insert(&mut self); fn remove(&mut self) -> char; fn truncate(&mut self); fn reserve(&mut self);
}
impl ToOwned for str { type Owned = String; }
impl str {
    fn len(&self) -> usize; fn is_empty(&self) -> bool; fn contains(&self) -> bool;
    fn starts_with(&self) -> bool; fn ends_with(&self) -> bool;
    fn as_bytes(&self) -> &[u8]; fn bytes(&self) -> Iter<u8>; fn as_ptr(&self) -> *const u8;
    fn chars(&self) -> Iter<char>; fn char_indices(&self) -> Iter<(usize, char)>;
    fn lines(&self) -> Iter<&str>; fn split(&self) -> Iter<&str>; fn splitn(&self) -> Iter<&str>;
    fn rsplit(&self) -> Iter<&str>; fn split_whitespace(&self) -> Iter<&str>;
    fn split_at(&self) -> (&str, &str);
    fn split_once(&self) -> Option<(&str, &str)>; fn rsplit_once(&self) -> Option<(&str, &str)>;
    fn trim(&self) -> &str; fn trim_start(&self) -> &str; fn trim_end(&self) -> &str;
    fn trim_matches(&self) -> &str; fn trim_start_matches(&self) -> &str; fn trim_end_matches(&self) -> &str;
    fn strip_prefix(&self) -> Option<&str>; fn strip_suffix(&self) -> Option<&str>;
    fn get(&self) -> Option<&str>;
    fn find(&self) -> Option<usize>; fn rfind(&self) -> Option<usize>;
    fn replace(&self) -> String; fn repeat(&self) -> String;
    fn to_lowercase(&self) -> String; fn to_uppercase(&self) -> String;
    fn parse<F>(&self) -> Result<F, F::Err>;
}

// ---- Sequences

impl<T> IntoIterator for slice<T> { type Item = &T; }
impl<T> std::ops::Index for slice<T> { type Output = T; }
impl<T> ToOwned for slice<T> { type Owned = Vec<T>; }
impl<T> slice<T> {
    fn len(&self) -> usize; fn is_empty(&self) -> bool; fn contains(&self) -> bool;
    fn starts_with(&self) -> bool; fn ends_with(&self) -> bool;
    fn iter(&self) -> Iter<&T>; fn iter_mut(&mut self) -> Iter<&mut T>;
    fn par_iter(&self) -> Iter<&T>; fn par_iter_mut(&mut self) -> Iter<&mut T>;
    fn into_par_iter(self) -> Iter<T>;
    fn get(&self) -> Option<&T>; fn get_mut(&mut self) -> Option<&mut T>;
    fn get_unchecked(&self) -> &T; fn get_unchecked_mut(&mut self) -> &mut T;
    fn first(&self) -> Option<&T>; fn first_mut(&mut self) -> Option<&mut T>;
    fn last(&self) -> Option<&T>; fn last_mut(&mut self) -> Option<&mut T>;
    fn split_first(&self) -> Option<(&T, &[T])>; fn split_first_mut(&mut self) -> Option<(&mut T, &mut [T])>;
    fn split_last(&self) -> Option<(&T, &[T])>; fn split_last_mut(&mut self) -> Option<(&mut T, &mut [T])>;
    fn split_at(&self) -> (&[T], &[T]); fn split_at_mut(&mut self) -> (&mut [T], &mut [T]);
    fn split(&self, f: fn(&T)) -> Iter<&[T]>;
    fn windows(&self) -> Iter<&[T]>; fn chunks(&self) -> Iter<&[T]>; fn chunks_exact(&self) -> Iter<&[T]>;
    fn chunks_mut(&mut self) -> Iter<&mut [T]>;
    fn to_vec(&self) -> Vec<T>; fn into_vec(self) -> Vec<T>; fn concat(&self) -> T;
    fn as_ref(&self) -> &[T]; fn as_ptr(&self) -> *const T; fn as_mut_ptr(&mut self) -> *mut T;
    fn sort(&mut self); fn reverse(&mut self); fn swap(&mut self); fn fill(&mut self);
    fn sort_by(&mut self, f: fn(&T, &T)); fn sort_unstable_by(&mut self, f: fn(&T, &T));
    fn sort_by_key(&mut self, f: fn(&T)); fn sort_unstable_by_key(&mut self, f: fn(&T));
    fn sort_by_cached_key(&mut self, f: fn(&T));
    fn binary_search_by(&self, f: fn(&T)) -> Result<usize, usize>;
    fn binary_search_by_key(&self, key: _, f: fn(&T)) -> Result<usize, usize>;
    fn partition_point(&self, f: fn(&T)) -> usize;
}

struct Vec<T>;
impl<T> std::ops::Deref for Vec<T> { type Target = [T]; }
impl<T> IntoIterator for Vec<T> { type Item = T; }
impl<T> IntoIterator for &Vec<T> { type Item = &T; }
impl<T> From<[T; 0]> for Vec<T> { fn from<I: IntoIterator<Item = T>>(items: I) -> Self; }
impl<T> FromIterator<T> for Vec<T> { fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self; }
impl<T> Vec<T> {
    fn new() -> Self; fn with_capacity() -> Self;
    fn len(&self) -> usize; fn is_empty(&self) -> bool; fn capacity(&self) -> usize;
    fn push(&mut self, value: T); fn insert(&mut self, index: usize, value: T);
    fn pop(&mut self) -> Option<T>;
    fn remove(&mut self) -> T; fn swap_remove(&mut self) -> T; fn split_off(&mut self) -> Self;
    fn clear(&mut self); fn truncate(&mut self); fn reserve(&mut self); fn resize(&mut self);
    fn append(&mut self);
    fn extend_from_slice(&mut self); fn drain(&mut self) -> Iter<T>;
    fn retain(&mut self, f: fn(&T)); fn retain_mut(&mut self, f: fn(&mut T));
    fn dedup_by(&mut self, f: fn(&mut T, &mut T)); fn dedup_by_key(&mut self, f: fn(&mut T));
    fn as_slice(&self) -> &[T]; fn as_mut_slice(&mut self) -> &mut [T]; fn into_boxed_slice(self) -> Box<[T]>;
}

struct Range<T> { start: T, end: T }
impl<T> Iterator for Range<T> { type Item = T; }

struct Box<T>;
impl<T> std::ops::Deref for Box<T> { type Target = T; }
impl<T> AsRef<T> for Box<T> {}
impl<T> AsMut<T> for Box<T> {}
impl<T> Box<T> {
    fn new(value: T) -> Self; fn pin(value: T) -> std::pin::Pin<Self>; fn leak(boxed: Self) -> &mut T;
    fn into_raw(boxed: Self) -> *mut T; fn from_raw(raw: *mut T) -> Self;
}

struct LocalKey<T>;
impl<T> LocalKey<T> {
    fn with<R>(&self, f: fn(&T) -> R) -> R;
    fn try_with<R>(&self, f: fn(&T) -> R) -> Result<R, _>;
}
impl<T> LocalKey<std::cell::RefCell<T>> {
    fn with_borrow<R>(&self, f: fn(&T) -> R) -> R;
    fn with_borrow_mut<R>(&self, f: fn(&mut T) -> R) -> R;
}

fn drop();

mod std {
    pub mod prelude { pub mod v1 { pub use crate::*; } }
    pub mod boxed { pub use crate::Box; }
    pub mod clone { pub use crate::Clone; }
    pub mod convert { pub use crate::{AsMut, AsRef, From, Into, TryFrom, TryInto}; }
    pub mod default { pub use crate::Default; }
    pub mod option { pub use crate::Option; }
    pub mod result { pub use crate::Result; }
    pub mod string { pub use crate::{String, ToString}; }
    pub mod vec { pub use crate::{Iter as Drain, Iter as IntoIter, Vec}; }

    pub mod future {
        pub use crate::Future;
        pub fn ready<T>(value: T) -> Async<T>;
        pub fn poll_fn<T>(f: fn(_) -> std::task::Poll<T>) -> Async<T>;
    }
    pub mod task {
        pub enum Poll<T> { Ready(T), Pending }
        impl<T> Poll<T> { fn map<U>(self, f: fn(T) -> U) -> Poll<U>; }
        impl<T, E> Poll<Result<T, E>> { fn map_err<F>(self, f: fn(E) -> F) -> Poll<Result<T, F>>; }
    }
    pub mod slice {
        pub type Iter<T> = crate::Iter<&T>;
        pub type IterMut<T> = crate::Iter<&mut T>;
        pub fn from_ref<T>(value: &T) -> &[T];
        pub fn from_raw_parts<T>(start: *const T) -> &[T];
        pub fn from_raw_parts_mut<T>(start: *mut T) -> &mut [T];
    }
    pub mod str {
        pub trait FromStr { type Err; fn from_str(text: &str) -> Result<Self, Self::Err>; }
        pub type Chars = Iter<char>;
        pub type CharIndices = Iter<(usize, char)>;
    }
    pub mod iter {
        pub use crate::{DoubleEndedIterator, ExactSizeIterator, Extend, FromIterator, IntoIterator, Iterator};
        pub type Peekable<I> = Iter<I::Item>;
        pub type Rev<I> = Iter<I::Item>;
        pub type Fuse<I> = Iter<I::Item>;
        pub type Cloned<I> = Iter<I::Item>;
        pub type Copied<I> = Iter<I::Item>;
        pub type Skip<I> = Iter<I::Item>;
        pub type Take<I> = Iter<I::Item>;
        pub type Filter<I> = Iter<I::Item>;
        pub type Chain<A> = Iter<A::Item>;
        pub type Zip<A, B> = Iter<(A::Item, B::Item)>;
        pub type Flatten<I> = Iter<<I::Item as IntoIterator>::Item>;
        pub type Enumerate<I> = Iter<(usize, I::Item)>;
        pub fn once<T>(value: T) -> Iter<T>;
        pub fn repeat<T>(value: T) -> Iter<T>;
        pub fn repeat_with<T>(f: fn() -> T) -> Iter<T>;
        pub fn from_fn<T>(f: fn() -> Option<T>) -> Iter<T>;
        pub fn successors<T>(first: Option<T>, f: fn(&T) -> Option<T>) -> Iter<T>;
    }
    pub mod cmp {
        pub use crate::{Eq, Ord, PartialEq, PartialOrd};
        pub struct Ordering;
        pub struct Reverse<T>(T);
        pub fn min<T>(a: T, b: T) -> T;
        pub fn max<T>(a: T, b: T) -> T;
    }
    pub mod ops {
        pub use crate::{Drop, Range, Range as RangeInclusive};
        pub trait Deref { type Target; fn deref(&self) -> &Self::Target; }
        pub trait DerefMut: Deref { fn deref_mut(&mut self) -> &mut Self::Target; }
        pub trait Index<I> { type Output; fn index(&self, index: I) -> &Self::Output; }
        pub trait IndexMut<I>: Index<I> {}
    }
    pub mod fmt {
        pub type Result = crate::Result<(), std::fmt::Error>;
        pub trait Debug { fn fmt(&self) -> Result; }
        pub trait Display { fn fmt(&self) -> Result; }
    }
    pub mod io {
        pub type Result<T> = crate::Result<T, std::io::Error>;
    }
    pub mod path {
        pub struct Path;
        impl Path {
            fn new() -> &Path; fn join(&self) -> PathBuf; fn to_path_buf(&self) -> PathBuf;
            fn parent(&self) -> Option<&Path>; fn with_extension(&self) -> PathBuf;
            fn exists(&self) -> bool; fn is_dir(&self) -> bool; fn is_file(&self) -> bool;
        }
        pub struct PathBuf;
        impl std::ops::Deref for PathBuf { type Target = Path; }
        impl PathBuf { fn as_path(&self) -> &Path; fn push(&mut self); fn pop(&mut self) -> bool; }
    }
    pub mod mem {
        pub fn take<T>(place: &mut T) -> T;
        pub fn replace<T>(place: &mut T, value: T) -> T;
        pub fn transmute<A, B>(value: A) -> B;
        pub struct ManuallyDrop<T>;
        impl<T> std::ops::Deref for ManuallyDrop<T> { type Target = T; }
        impl<T> ManuallyDrop<T> {
            fn new(value: T) -> Self; fn into_inner(slot: Self) -> T;
            fn take(slot: &mut Self) -> T;
        }
    }
    pub mod ptr {
        pub fn read<T>(source: *const T) -> T;
        pub struct NonNull<T>;
        impl<T> NonNull<T> {
            fn new(raw: *mut T) -> Option<Self>; fn new_unchecked(raw: *mut T) -> Self;
            fn from(value: &T) -> Self;
            fn as_ref(&self) -> &T; fn as_mut(&mut self) -> &mut T; fn as_ptr(self) -> *mut T;
            fn cast<U>(self) -> NonNull<U>;
        }
    }
    pub mod pin {
        pub struct Pin<P>;
        impl<P> std::ops::Deref for Pin<P> { type Target = P; }
        impl<P> Pin<P> {
            fn new(pointer: P) -> Self; fn new_unchecked(pointer: P) -> Self;
            fn as_mut(&mut self) -> Self; fn as_ref(&self) -> Self; fn set(&mut self);
            fn into_inner(pin: Self) -> P;
            fn get_mut(self) -> P; fn get_ref(self) -> P; fn get_unchecked_mut(self) -> P;
        }
    }
    pub mod borrow {
        pub use crate::ToOwned;
        pub trait Borrow<T> { fn borrow(&self) -> &T; }
        pub trait BorrowMut<T>: Borrow<T> { fn borrow_mut(&mut self) -> &mut T; }
        pub enum Cow<B> { Borrowed(&B), Owned(B) }
        impl<B> std::ops::Deref for Cow<B> { type Target = B; }
        impl<B> Cow<B> { fn into_owned(self) -> B; fn to_mut(&mut self) -> &mut B; fn as_ref(&self) -> &B; }
    }
    pub mod rc {
        pub use std::sync::Weak;
        pub struct Rc<T>;
        impl<T> std::ops::Deref for Rc<T> { type Target = T; }
        impl<T> AsRef<T> for Rc<T> {}
        impl<T> From<T> for Rc<T> { fn from(value: T) -> Self; }
        impl<T> Rc<T> {
            fn new(value: T) -> Self; fn downgrade(this: &Self) -> Weak<T>;
            fn make_mut(this: &mut Self) -> &mut T;
            fn get_mut(this: &mut Self) -> Option<&mut T>; fn try_unwrap(this: Self) -> Result<T, Self>;
        }
    }
    pub mod cell {
        pub use crate::{Guard as Ref, Guard as RefMut};
        pub use std::sync::{LazyLock as LazyCell, OnceLock as OnceCell};
        pub struct RefCell<T>;
        impl<T> RefCell<T> {
            fn new(value: T) -> Self; fn borrow(&self) -> Guard<T>; fn borrow_mut(&self) -> Guard<T>;
            fn try_borrow(&self) -> Result<Guard<T>, _>; fn try_borrow_mut(&self) -> Result<Guard<T>, _>;
            fn get_mut(&mut self) -> &mut T; fn into_inner(self) -> T; fn take(&self) -> T;
            fn replace(&self) -> T;
        }
        pub struct Cell<T>;
        impl<T> Cell<T> {
            fn new(value: T) -> Self; fn get(&self) -> T; fn set(&self, value: T);
            fn get_mut(&mut self) -> &mut T; fn into_inner(self) -> T; fn take(&self) -> T;
            fn replace(&self) -> T;
        }
        pub struct UnsafeCell<T>;
        impl<T> UnsafeCell<T> {
            fn new(value: T) -> Self; fn get(&self) -> *mut T;
            fn get_mut(&mut self) -> &mut T; fn into_inner(self) -> T;
        }
    }
    pub mod sync {
        pub use crate::{Guard as MutexGuard, Guard as RwLockReadGuard, Guard as RwLockWriteGuard};
        pub struct Arc<T>;
        impl<T> std::ops::Deref for Arc<T> { type Target = T; }
        impl<T> AsRef<T> for Arc<T> {}
        impl<T> From<T> for Arc<T> { fn from(value: T) -> Self; }
        impl<T> Arc<T> {
            fn new(value: T) -> Self; fn downgrade(this: &Self) -> Weak<T>;
            fn make_mut(this: &mut Self) -> &mut T;
            fn get_mut(this: &mut Self) -> Option<&mut T>; fn try_unwrap(this: Self) -> Result<T, Self>;
            fn into_inner(this: Self) -> Option<T>; fn from_raw(raw: *const T) -> Self;
        }
        pub struct Weak<T>;
        impl<T> Weak<T> { fn upgrade(&self) -> Option<Arc<T>>; }
        pub struct PoisonError<T>;
        impl<T> PoisonError<T> { fn into_inner(self) -> T; }
        pub type LockResult<T> = Result<T, PoisonError<T>>;
        pub struct Mutex<T>;
        impl<T> Mutex<T> {
            fn new(value: T) -> Self;
            fn lock(&self) -> LockResult<Guard<T>>; fn try_lock(&self) -> Result<Guard<T>, _>;
            fn get_mut(&mut self) -> LockResult<&mut T>; fn into_inner(self) -> LockResult<T>;
        }
        pub struct RwLock<T>;
        impl<T> RwLock<T> {
            fn new(value: T) -> Self;
            fn read(&self) -> LockResult<Guard<T>>; fn try_read(&self) -> Result<Guard<T>, _>;
            fn write(&self) -> LockResult<Guard<T>>; fn try_write(&self) -> Result<Guard<T>, _>;
            fn get_mut(&mut self) -> LockResult<&mut T>; fn into_inner(self) -> LockResult<T>;
        }
        pub struct Condvar;
        impl Condvar { fn wait<T>(&self, guard: Guard<T>) -> LockResult<Guard<T>>; }
        pub struct OnceLock<T>;
        impl<T> OnceLock<T> {
            fn new() -> Self; fn get(&self) -> Option<&T>; fn get_or_init(&self, f: fn() -> T) -> &T;
        }
        pub struct LazyLock<T>;
        impl<T> std::ops::Deref for LazyLock<T> { type Target = T; }
        impl<T> LazyLock<T> { fn new(f: fn() -> T) -> Self; }
        pub mod mpsc {
            pub struct Sender<T>;
            impl<T> Sender<T> { fn send(&self, value: T) -> Result<(), _>; }
            pub struct Receiver<T>;
            impl<T> IntoIterator for Receiver<T> { type Item = T; }
            impl<T> Receiver<T> {
                fn recv(&self) -> Result<T, _>; fn try_recv(&self) -> Result<T, _>;
                fn recv_timeout(&self) -> Result<T, _>; fn iter(&self) -> Iter<T>;
                fn try_iter(&self) -> Iter<T>;
            }
            pub fn channel<T>() -> (Sender<T>, Receiver<T>);
        }
    }
    pub mod thread {
        pub struct JoinHandle<T>;
        impl<T> JoinHandle<T> { fn join(self) -> Result<T, _>; }
        pub fn spawn<T>(f: fn() -> T) -> JoinHandle<T>;
    }
    pub mod collections {
        pub use self::{hash_map as btree_map, hash_map::HashMap};
        pub struct BTreeMap<K, V>;
        impl<K, V> std::ops::Deref for BTreeMap<K, V> { type Target = HashMap<K, V>; }
        impl<K, V> BTreeMap<K, V> { fn new() -> Self; }
        pub mod hash_map {
            pub struct HashMap<K, V>;
            impl<K, V> IntoIterator for HashMap<K, V> { type Item = (K, V); }
            impl<K, V> std::ops::Index for HashMap<K, V> { type Output = V; }
            impl<K, V> From<[(K, V); 0]> for HashMap<K, V> { fn from(pairs: [(K, V); 0]) -> Self; }
            impl<K, V> HashMap<K, V> {
                fn new() -> Self; fn with_capacity() -> Self; fn with_hasher() -> Self;
                fn len(&self) -> usize; fn is_empty(&self) -> bool; fn contains_key(&self) -> bool;
                fn get(&self) -> Option<&V>; fn get_mut(&mut self) -> Option<&mut V>;
                fn insert(&mut self, key: K, value: V) -> Option<V>; fn remove(&mut self) -> Option<V>;
                fn shift_remove(&mut self) -> Option<V>; fn swap_remove(&mut self) -> Option<V>;
                fn get_key_value(&self) -> Option<(&K, &V)>; fn remove_entry(&mut self) -> Option<(K, V)>;
                fn first_key_value(&self) -> Option<(&K, &V)>; fn last_key_value(&self) -> Option<(&K, &V)>;
                fn pop_first(&mut self) -> Option<(K, V)>; fn pop_last(&mut self) -> Option<(K, V)>;
                fn iter(&self) -> crate::Iter<(&K, &V)>; fn iter_mut(&mut self) -> crate::Iter<(&K, &mut V)>;
                fn range(&self) -> crate::Iter<(&K, &V)>; fn drain(&mut self) -> crate::Iter<(K, V)>;
                fn keys(&self) -> crate::Iter<&K>; fn into_keys(self) -> crate::Iter<K>;
                fn values(&self) -> crate::Iter<&V>; fn values_mut(&mut self) -> crate::Iter<&mut V>;
                fn into_values(self) -> crate::Iter<V>;
                fn entry(&mut self, key: K) -> Entry<K, V>; fn retain(&mut self, f: fn(&K, &mut V));
                fn clear(&mut self);
            }
            pub type Iter<K, V> = crate::Iter<(&K, &V)>;
            pub type IterMut<K, V> = crate::Iter<(&K, &mut V)>;
            pub type IntoIter<K, V> = crate::Iter<(K, V)>;
            pub type Values<K, V> = crate::Iter<&V>;
            pub enum Entry<K, V> { Occupied(OccupiedEntry<K, V>), Vacant(VacantEntry<K, V>) }
            impl<K, V> Entry<K, V> {
                fn or_insert(self, value: V) -> &mut V; fn or_insert_with(self, f: fn() -> V) -> &mut V;
                fn or_default(self) -> &mut V; fn and_modify(self, f: fn(&mut V)) -> Self;
            }
            pub struct OccupiedEntry<K, V>;
            impl<K, V> OccupiedEntry<K, V> {
                fn key(&self) -> &K; fn get(&self) -> &V; fn get_mut(&mut self) -> &mut V;
                fn into_mut(self) -> &mut V; fn insert(&mut self) -> V; fn remove(self) -> V;
                fn shift_remove(self) -> V;
            }
            pub struct VacantEntry<K, V>;
            impl<K, V> VacantEntry<K, V> { fn key(&self) -> &K; fn insert(self, value: V) -> &mut V; }
        }
        // The other collections of single items differ only in name, as far as types go.
        pub struct HashSet<T>;
        pub struct BTreeSet<T>;
        pub struct VecDeque<T>;
        pub struct BinaryHeap<T>;
        pub struct LinkedList<T>;
        impl<T> std::ops::Deref for HashSet<T> { type Target = Items<T>; }
        impl<T> std::ops::Deref for BTreeSet<T> { type Target = Items<T>; }
        impl<T> std::ops::Deref for VecDeque<T> { type Target = Items<T>; }
        impl<T> std::ops::Deref for BinaryHeap<T> { type Target = Items<T>; }
        impl<T> std::ops::Deref for LinkedList<T> { type Target = Items<T>; }
        struct Items<T>;
        impl<T> IntoIterator for Items<T> { type Item = T; }
        impl<T> std::ops::Index for Items<T> { type Output = T; }
        impl<T> Items<T> {
            fn len(&self) -> usize; fn is_empty(&self) -> bool; fn contains(&self) -> bool;
            fn clear(&mut self);
            fn insert(&mut self); fn push(&mut self); fn push_back(&mut self); fn push_front(&mut self);
            fn iter(&self) -> Iter<&T>; fn iter_mut(&mut self) -> Iter<&mut T>;
            fn drain(&mut self) -> Iter<T>;
            fn union(&self) -> Iter<&T>; fn difference(&self) -> Iter<&T>; fn intersection(&self) -> Iter<&T>;
            fn get(&self) -> Option<&T>; fn get_mut(&mut self) -> Option<&mut T>;
            fn peek(&self) -> Option<&T>;
            fn first(&self) -> Option<&T>; fn front(&self) -> Option<&T>;
            fn front_mut(&mut self) -> Option<&mut T>;
            fn last(&self) -> Option<&T>; fn back(&self) -> Option<&T>;
            fn back_mut(&mut self) -> Option<&mut T>;
            fn pop(&mut self) -> Option<T>; fn pop_front(&mut self) -> Option<T>;
            fn pop_back(&mut self) -> Option<T>;
            fn remove(&mut self) -> Option<T>; fn retain(&mut self, f: fn(&T));
        }
    }
}

// What a type of another crate is taken to be, by its name.
mod lookalikes {
    pub use crate::{Guard as MutexGuard, Guard as RwLockReadGuard, Guard as RwLockWriteGuard, Result, Vec};
    pub use std::collections::{hash_map, BTreeMap, HashMap, HashSet, VecDeque};
    pub use std::sync::{Arc, LazyLock as Lazy, OnceLock as OnceCell};

    pub struct IndexMap<K, V>;
    impl<K, V> std::ops::Deref for IndexMap<K, V> { type Target = HashMap<K, V>; }
    pub use {HashMap as AHashMap, HashMap as FnvHashMap, HashMap as FxHashMap, HashSet as FxHashSet};
    pub struct IndexSet<T>;
    impl<T> std::ops::Deref for IndexSet<T> { type Target = HashSet<T>; }
    pub struct Slab<T>;
    impl<T> std::ops::Deref for Slab<T> { type Target = HashMap<usize, T>; }
    pub struct DashMap<K, V>;
    impl<K, V> std::ops::Deref for DashMap<K, V> { type Target = HashMap<K, V>; }
    pub struct SmallVec<A>;
    impl<T> std::ops::Deref for SmallVec<[T; 0]> { type Target = Vec<T>; }
    pub type BoxFuture<T> = Async<T>;

    // These locks cannot be poisoned, so they give their guards with no `Result` around.
    pub struct Mutex<T>;
    impl<T> Mutex<T> {
        fn new(value: T) -> Self; fn lock(&self) -> Guard<T>; fn try_lock(&self) -> Option<Guard<T>>;
        fn get_mut(&mut self) -> &mut T; fn into_inner(self) -> T;
    }
    pub struct RwLock<T>;
    impl<T> RwLock<T> {
        fn new(value: T) -> Self; fn read(&self) -> Guard<T>; fn write(&self) -> Guard<T>;
        fn get_mut(&mut self) -> &mut T; fn into_inner(self) -> T;
    }
    pub struct Receiver<T>;
    impl<T> IntoIterator for Receiver<T> { type Item = T; }
    impl<T> Future for Receiver<T> { type Output = Result<T, _>; }
    impl<T> Receiver<T> { fn recv(&self) -> Result<T, _>; fn try_recv(&self) -> Result<T, _>; }
    pub use Receiver as UnboundedReceiver;
    pub struct JoinHandle<T>;
    impl<T> Future for JoinHandle<T> { type Output = Result<T, _>; }
    pub trait Stream { type Item; fn next(&mut self) -> Async<Option<Self::Item>>; }
    // The extractors of web frameworks.
    pub struct State<T>(T);
    impl<T> std::ops::Deref for State<T> { type Target = T; }
    pub struct Json<T>(T);
    impl<T> std::ops::Deref for Json<T> { type Target = T; }
    pub use {State as Data, State as Extension};
}
