// What the resolver knows of the standard library: only what carries a repository's own types through a
// pointer or a container, and what tells overloads apart.

// The arithmetic types, narrowest first. Being in an unnamed namespace is what marks them as such.
namespace {
struct __void {}; struct __bool {}; struct __char {}; struct __schar {}; struct __uchar {};
struct __wchar {}; struct __char16 {}; struct __char32 {}; struct __short {};
struct __ushort {}; struct __int {}; struct __uint {}; struct __long {}; struct __ulong {};
struct __llong {}; struct __ullong {}; struct __float {}; struct __double {};
}

// Any library template that is not listed here. If code uses `->` on it, it is some kind of pointer.
template <class T> struct __unknown { T* operator->(); T& operator*(); };

struct va_list {};
size_t strlen(const char*);

namespace std {
template <class T> struct __iterator { T* operator->(); T& operator*(); T& operator[](size_t); };
template <class T> struct __reverse_iterator { T* operator->(); T& operator*(); __iterator<T> base(); };
template <class A, class B> struct pair { pair(A, B); A first; B second; };
template <class T> struct tuple {};
template <class F> using function = F;
template <class T> using initializer_list = vector<T>;
template <class T> using decay_t = T;
template <class T> using remove_reference_t = T;
template <class T> using remove_const_t = T;

template <class T> struct __pointer {
  T* operator->(); T& operator*(); T& operator[](size_t); T* get(); T* release();
};
template <class T> struct unique_ptr : __pointer<T> {};
template <class T> struct shared_ptr : __pointer<T> { template <class U> shared_ptr(unique_ptr<U>); };
template <class T> struct weak_ptr { shared_ptr<T> lock(); };
template <class T> struct enable_shared_from_this { shared_ptr<T> shared_from_this(); };
template <class T> struct optional { optional(T); T* operator->(); T& operator*(); T& value(); T value_or(T); };
template <class T> struct reference_wrapper { T& get(); };
template <class T> struct atomic { T load(); T exchange(T); T operator->(); T fetch_add(T); };
template <class T> struct future { T get(); };

template <class T> struct __container {
  using value_type = T; using reference = T&; using const_reference = const T&; using size_type = size_t;
  using iterator = __iterator<T>; using const_iterator = __iterator<T>;
  using reverse_iterator = __reverse_iterator<T>; using const_reverse_iterator = __reverse_iterator<T>;
  iterator begin(); iterator end(); iterator cbegin(); iterator cend();
  reverse_iterator rbegin(); reverse_iterator rend(); reverse_iterator crbegin(); iterator erase(...);
  size_t size(); size_t count(...); bool empty();
};
template <class T> struct vector : __container<T> {
  T& operator[](size_t); T& at(size_t); T& front(); T& back(); T& top(); T* data(); T& emplace_back(...);
  __iterator<T> insert(...);
};
template <class T> struct deque : vector<T> {};
template <class T> struct list : vector<T> {};
template <class T> struct forward_list : vector<T> {};
template <class T> struct array : vector<T> {};
template <class T> struct span : vector<T> {};
template <class T> struct queue : vector<T> {};
template <class T> struct stack : vector<T> {};
template <class T> struct priority_queue : vector<T> {};
template <class T> struct set : __container<T> {
  __iterator<T> find(...); __iterator<T> lower_bound(...); __iterator<T> upper_bound(...);
  pair<__iterator<T>, bool> insert(...); pair<__iterator<T>, bool> emplace(...);
  pair<__iterator<T>, bool> try_emplace(...); pair<__iterator<T>, __iterator<T>> equal_range(...);
};
template <class T> struct multiset : set<T> {};
template <class T> struct unordered_set : set<T> {};
template <class K, class V> struct map : set<pair<K, V>> {
  using key_type = K; using mapped_type = V; V& operator[](K); V& at(K);
};
template <class K, class V> struct multimap : map<K, V> {};
template <class K, class V> struct unordered_map : map<K, V> {};
template <class K, class V> struct unordered_multimap : map<K, V> {};

struct string : __container<char> {
  string(const char*);
  const char* c_str(); char* data(); char& operator[](size_t); char& at(size_t); char& front(); char& back();
  size_t length(); size_t find(...); string substr(...); string& append(...);
};
struct string_view : __container<char> {
  string_view(const char*); string_view(const string&);
  const char* data(); char operator[](size_t); size_t length(); string_view substr(...);
};
struct ostream {};
struct istream {};
struct ofstream : ostream {};
struct ifstream : istream {};
struct ostringstream : ostream { string str(); };
struct istringstream : istream { string str(); };
struct stringstream : ostream, istream { string str(); };
extern ostream cout, cerr;

string to_string(...);
template <class T> T move(T);
template <class T> T forward(T);
template <class T> T ref(T);
template <class T> T exchange(T, ...);
template <class T> T min(T, ...);
template <class T> T max(T, ...);
template <class T> T declval();
template <class T> T* addressof(T);
template <class T> unique_ptr<T> make_unique(...);
template <class T> shared_ptr<T> make_shared(...);
template <class T> shared_ptr<T> static_pointer_cast(...);
template <class T> shared_ptr<T> dynamic_pointer_cast(...);
template <class A, class B> pair<A, B> make_pair(A, B);
template <class T> __iterator<T> begin(__container<T>);
template <class I> I next(I, ...);
template <class I> I prev(I, ...);
template <class I> I find(I, ...);
template <class I> I find_if(I, ...);
template <class I> I lower_bound(I, ...);
template <class I> I upper_bound(I, ...);
template <class I> I min_element(I, ...);
template <class I> I max_element(I, ...);
}
