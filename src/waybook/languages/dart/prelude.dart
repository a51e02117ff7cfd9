// The parts of Dart's own libraries, and of Flutter's, that give types to calls.

class Object { String toString(); int get hashCode; }
class Enum { int get index; String get name; }
class bool {}
class num { int toInt(); double toDouble(); int round(); num abs(); }
class int extends num {}
class double extends num {}
class String {
  int get length; bool get isEmpty; bool get isNotEmpty; List<String> split(a); List<int> get codeUnits;
  String substring(a, [b]); String trim(); String trimLeft(); String trimRight(); String toLowerCase();
  String toUpperCase(); String replaceAll(a, b); String replaceFirst(a, b); String padLeft(a, [b]); String padRight(a, [b]);
}
typedef FutureOr<T> = T;
typedef Comparator<T> = int Function(T, T);
class Iterator<E> { E get current; bool moveNext(); }
class Iterable<E> {
  E get first; E get last; E get single; E get firstOrNull; E get lastOrNull; E elementAt(a); Iterator<E> get iterator;
  int get length; bool get isEmpty; bool get isNotEmpty; bool contains(a); String join([a]); Iterable<(int, E)> get indexed;
  E firstWhere(bool Function(E) f, {orElse}); E lastWhere(bool Function(E) f, {orElse}); E singleWhere(bool Function(E) f, {orElse});
  bool any(bool Function(E) f); bool every(bool Function(E) f); void forEach(void Function(E) f); E reduce(E Function(E, E) f);
  Iterable<T> map<T>(T Function(E) f); Iterable<T> expand<T>(Iterable<T> Function(E) f); T fold<T>(T a, T Function(T, E) f);
  Iterable<E> where(bool Function(E) f); Iterable<E> takeWhile(bool Function(E) f); Iterable<E> skipWhile(bool Function(E) f);
  Iterable<T> whereType<T>(); Iterable<E> get nonNulls; Iterable<E> take(a); Iterable<E> skip(a); Iterable<E> followedBy(a);
  List<T> cast<T>(); List<E> toList({growable}); Set<E> toSet();
}
class List<E> extends Iterable<E> {
  List.of(Iterable<E> a, {growable}); List.from(Iterable<E> a, {growable}); List.unmodifiable(Iterable<E> a);
  List.filled(a, E b, {growable}); List.generate(a, E Function(int) f, {growable});
  E operator [](a); E removeAt(a); E removeLast(); List<E> sublist(a, [b]); Iterable<E> get reversed; Map<int, E> asMap();
  void add(E a); void insert(a, E b); void sort([int Function(E, E) f]); int indexWhere(bool Function(E) f, [a]);
  void removeWhere(bool Function(E) f); void retainWhere(bool Function(E) f); List<E> operator +(a);
}
class Set<E> extends Iterable<E> {
  Set.of(Iterable<E> a); Set.from(Iterable<E> a); bool add(E a); E lookup(a); Set<E> union(a); Set<E> difference(a);
  Set<E> intersection(a); void removeWhere(bool Function(E) f);
}
class Queue<E> extends Iterable<E> { Queue.of(Iterable<E> a); E removeFirst(); E removeLast(); }
class MapEntry<K, V> { MapEntry(K key, V value); K get key; V get value; }
class Map<K, V> {
  Map.of(Map<K, V> a); Map.from(Map<K, V> a); Map.unmodifiable(Map<K, V> a);
  V operator [](a); V remove(a); V putIfAbsent(K a, V Function() f); V update(K a, V Function(V) f, {ifAbsent});
  Iterable<K> get keys; Iterable<V> get values; Iterable<MapEntry<K, V>> get entries; void forEach(void Function(K, V) f);
  Map<A, B> map<A, B>(MapEntry<A, B> Function(K, V) f); void removeWhere(bool Function(K, V) f);
}
class IterableBase<E> extends Iterable<E> {}
class IterableMixin<E> extends Iterable<E> {}
class ListBase<E> extends List<E> {}
class ListMixin<E> extends List<E> {}
class UnmodifiableListView<E> extends List<E> { UnmodifiableListView(Iterable<E> a); }
class ListQueue<E> extends Queue<E> {}
class SetBase<E> extends Set<E> {}
class HashSet<E> extends Set<E> {}
class LinkedHashSet<E> extends Set<E> {}
class SplayTreeSet<E> extends Set<E> {}
class MapBase<K, V> extends Map<K, V> {}
class MapMixin<K, V> extends Map<K, V> {}
class HashMap<K, V> extends Map<K, V> {}
class LinkedHashMap<K, V> extends Map<K, V> {}
class SplayTreeMap<K, V> extends Map<K, V> {}
class UnmodifiableMapView<K, V> extends Map<K, V> { UnmodifiableMapView(Map<K, V> a); }
class Expando<T> { T operator [](a); }
class Future<T> {
  Future.value([T a]); Future.sync(T Function() f); Future<R> then<R>(R Function(T) f, {onError});
  Future<T> catchError(a, {test}); Future<T> whenComplete(a); Future<T> timeout(a, {onTimeout});
  static Future<List<E>> wait<E>(Iterable<Future<E>> a);
}
class Completer<T> { Completer.sync(); Future<T> get future; }
class Stream<T> {
  dynamic listen(void Function(T) f, {onError, onDone, cancelOnError}); Stream<R> map<R>(R Function(T) f); Future<T> get first;
  Stream<T> where(bool Function(T) f); Future<List<T>> toList(); dynamic forEach(void Function(T) f);
}
class StreamController<T> { StreamController.broadcast(); Stream<T> get stream; }

class State<T> { T get widget; }
class ValueNotifier<T> { ValueNotifier(T value); T get value; }
class GlobalKey<T> { T get currentState; }
