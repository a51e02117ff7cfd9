// What the resolver knows of the standard library: only what carries a repository's own types through a
// container. `Guard`, `Tuple` and `nextValue` are the resolver's own.

interface Guard<T> {}
interface Iterable<T> { [Symbol.iterator](): Iterator<T>; }
interface Iterator<T> extends Iterable<T> { nextValue(): T; next(): { value: T }; }
type IterableIterator<T> = Iterator<T>;
type AsyncIterable<T> = Iterable<T>;
type AsyncIterableIterator<T> = Iterator<T>;
type Generator<T> = Iterator<T>;
type AsyncGenerator<T> = Iterator<T>;

type Partial<T> = T;
type Required<T> = T;
type Readonly<T> = T;
type NonNullable<T> = T;
type Pick<T> = T;
type Omit<T> = T;
type Exclude<T> = T;
type Extract<T> = T;
type NoInfer<T> = T;
interface Record<K, V> { [key: string]: V; }

declare class Array<T> implements Iterable<T> {
  static from<T>(items: Iterable<T>): T[];
  static from<T, U>(items: Iterable<T>, map: (item: T) => U): U[];
  static isArray(value: unknown): value is Array;
  [index: number]: T;
  at(index: number): T;
  pop(): T;
  shift(): T;
  slice(...range: number[]): T[];
  splice(...range: any[]): T[];
  concat(...others: any[]): T[];
  reverse(): T[];
  values(): Iterator<T>;
  entries(): Iterator<[number, T]>;
  join(separator?: string): string;
  sort(compare?: (a: T, b: T) => number): T[];
  filter(keep: (item: T) => any): T[];
  find(matches: (item: T) => any): T;
  findLast(matches: (item: T) => any): T;
  findIndex(matches: (item: T) => any): number;
  some(matches: (item: T) => any): boolean;
  every(matches: (item: T) => any): boolean;
  forEach(visit: (item: T) => any): void;
  map<U>(convert: (item: T) => U): U[];
  flatMap<U>(convert: (item: T) => U[]): U[];
  reduce<U>(combine: (sum: U, item: T) => U, initial: U): U;
  reduce(combine: (sum: T, item: T) => T): T;
  reduceRight<U>(combine: (sum: U, item: T) => U, initial: U): U;
}
type ReadonlyArray<T> = Array<T>;
type ArrayLike<T> = Array<T>;
interface Tuple<T> extends Array<T> {}

declare class Set<T> implements Iterable<T> {
  constructor(items?: Iterable<T>);
  keys(): Iterator<T>;
  values(): Iterator<T>;
  forEach(visit: (item: T) => any): void;
}
type ReadonlySet<T> = Set<T>;
declare class WeakSet<T> {}
declare class Map<K, V> implements Iterable<[K, V]> {
  constructor(items?: Iterable<[K, V]>);
  get(key: K): V;
  keys(): Iterator<K>;
  values(): Iterator<V>;
  entries(): Iterator<[K, V]>;
  forEach(visit: (value: V, key: K) => any): void;
}
type ReadonlyMap<K, V> = Map<K, V>;
declare class WeakMap<K, V> extends Map<K, V> {}
declare class WeakRef<T> { constructor(value: T); deref(): T; }

declare class Promise<T> {
  static resolve<T>(value?: Promise<T> | T): Promise<T>;
  static all<T>(values: Iterable<Promise<T> | T>): Promise<T[]>;
  constructor(run: (resolve: any, reject: any) => any);
  then<U>(resolved: (value: T) => Promise<U> | U, rejected?: any): Promise<U>;
  catch(rejected: any): Promise<T>;
  finally(settled: any): Promise<T>;
}
type PromiseLike<T> = Promise<T>;

declare class Object {
  static assign<T>(target: T, ...sources: any[]): T;
  static create<T>(prototype: T): T;
  static freeze<T>(value: T): T;
  static keys(value: any): string[];
  static values<V>(value: Record<string, V>): V[];
  static entries<V>(value: Record<string, V>): [string, V][];
}
declare class Number {}
declare class Boolean {}
declare class RegExp {}
declare class String {
  split(separator: any): string[];
  slice(...range: number[]): string;
  substring(...range: number[]): string;
  replace(pattern: any, replacement: any): string;
  trim(): string;
  toLowerCase(): string;
  toUpperCase(): string;
}
