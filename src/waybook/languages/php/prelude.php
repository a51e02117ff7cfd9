<?php
// The standard classes and functions that objects pass through, and those that take a callback.
// Only what lends a type is declared.

/**
 * @template K
 * @template V
 */
interface Traversable {}

/**
 * @template K
 * @template V
 * @extends Traversable<K, V>
 */
interface Iterator extends Traversable
{
    /** @return K */
    function key();
    /** @return V */
    function current();
}

/**
 * @template K
 * @template V
 * @extends Traversable<K, V>
 */
interface IteratorAggregate extends Traversable
{
    /** @return Iterator<K, V> */
    function getIterator();
}

/**
 * @template K
 * @template V
 */
interface ArrayAccess
{
    /** @return V */
    function offsetGet($offset);
}

/**
 * @template K
 * @template V
 * @template Entries
 * @implements Traversable<K, V>
 */
class __array implements Traversable {}

// Any external class with type arguments.
class __generic {}

/**
 * @template K
 * @template V
 * @implements Iterator<K, V>
 */
class Generator implements Iterator {}

/**
 * @template K
 * @template V
 * @implements Iterator<K, V>
 * @implements ArrayAccess<K, V>
 */
class ArrayIterator implements Iterator, ArrayAccess
{
    /** @param array<K, V> $array */
    function __construct($array = []);
    /** @return array<K, V> */
    function getArrayCopy();
}

/**
 * @template K
 * @template V
 * @implements IteratorAggregate<K, V>
 * @implements ArrayAccess<K, V>
 */
class ArrayObject implements IteratorAggregate, ArrayAccess
{
    /** @param array<K, V> $array */
    function __construct($array = []);
    /** @return array<K, V> */
    function getArrayCopy();
}

/**
 * @template K
 * @template V
 * @implements IteratorAggregate<K, V>
 * @implements ArrayAccess<K, V>
 */
class WeakMap implements IteratorAggregate, ArrayAccess {}

/**
 * @template K
 * @template V
 * @implements Iterator<int, K>
 * @implements ArrayAccess<K, V>
 */
class SplObjectStorage implements Iterator, ArrayAccess
{
    /** @return V */
    function getInfo();
}

/**
 * @template V
 * @implements Iterator<int, V>
 * @implements ArrayAccess<int, V>
 */
class SplDoublyLinkedList implements Iterator, ArrayAccess
{
    /** @return V */
    function pop();
    /** @return V */
    function shift();
    /** @return V */
    function top();
    /** @return V */
    function bottom();
}

/**
 * @template V
 * @extends SplDoublyLinkedList<V>
 */
class SplStack extends SplDoublyLinkedList {}

/**
 * @template V
 * @extends SplDoublyLinkedList<V>
 */
class SplQueue extends SplDoublyLinkedList
{
    /** @return V */
    function dequeue();
}

/**
 * @template V
 * @implements IteratorAggregate<int, V>
 * @implements ArrayAccess<int, V>
 */
class SplFixedArray implements IteratorAggregate, ArrayAccess {}

/**
 * @template Priority
 * @template V
 * @implements Iterator<int, V>
 */
class SplPriorityQueue implements Iterator
{
    /** @return V */
    function extract();
    /** @return V */
    function top();
}

/**
 * @template T
 */
class WeakReference
{
    /** @template U @param U $object @return WeakReference<U> */
    static function create($object);
    /** @return T */
    function get();
}

/**
 * @template T
 */
class ReflectionClass
{
    /** @param class-string<T> $class */
    function __construct($class);
    /** @return T */
    function newInstance();
    /** @return T */
    function newInstanceArgs();
    /** @return T */
    function newInstanceWithoutConstructor();
}

class Closure
{
    /** @template T of callable @param T $callback @return T */
    static function fromCallable($callback);
    /** @template T @param T $closure @return T */
    static function bind($closure);
}

interface BackedEnum
{
    /** @return static[] */
    static function cases();
    static function from($value): static;
    static function tryFrom($value): ?static;
}

/** @template V @param V[] $array @return V */
function array_pop($array) {}
/** @template V @param V[] $array @return V */
function array_shift($array) {}
/** @template V @param V[] $array @return V */
function array_first($array) {}
/** @template V @param V[] $array @return V */
function array_last($array) {}
/** @template V @param V[] $array @return V */
function current($array) {}
/** @template V @param V[] $array @return V */
function end($array) {}
/** @template V @param V[] $array @return V */
function next($array) {}
/** @template V @param V[] $array @return V */
function prev($array) {}
/** @template V @param V[] $array @return V */
function reset($array) {}

/** @template V @param V[] $array @return V[] */
function array_values($array) {}
/** @template V @param V[] $array @return V[] */
function array_reverse($array) {}
/** @template V @param V[] $array @return V[] */
function array_slice($array) {}
/** @template V @param V[] $array @return V[] */
function array_splice($array) {}
/** @template V @param V[] $array @return V[] */
function array_unique($array) {}
/** @template V @param V[] $array @return V[] */
function array_diff($array) {}
/** @template V @param V[] $array @return V[] */
function array_diff_key($array) {}
/** @template V @param V[] $array @return V[] */
function array_intersect($array) {}
/** @template V @param V[] $array @return V[] */
function array_intersect_key($array) {}

/** @template V @param V[] $array @return V[][] */
function array_chunk($array) {}

/** @template V @param V[] $values @return V[] */
function array_combine($keys, $values) {}

/** @template V @param Traversable<mixed, V> $iterator @return V[] */
function iterator_to_array($iterator) {}

/** @template V @param V[] $array @param V[] $more @return V[] */
function array_merge($array, $more) {}
/** @template V @param V[] $array @param V[] $more @return V[] */
function array_replace($array, $more) {}

/** @template V @param V[] $array @param callable(V) $callback @return V[] */
function array_filter($array, $callback) {}

/** @template V @param V[] $array @param callable(V) $callback @return V */
function array_find($array, $callback) {}

/** @template V @param V[] $array @param callable(V) $callback */
function array_walk($array, $callback) {}
/** @template V @param V[] $array @param callable(V) $callback */
function array_any($array, $callback) {}
/** @template V @param V[] $array @param callable(V) $callback */
function array_all($array, $callback) {}
/** @template V @param V[] $array @param callable(V) $callback */
function array_find_key($array, $callback) {}

/** @template V @param V[] $array @param callable(V, V) $callback */
function usort($array, $callback) {}
/** @template V @param V[] $array @param callable(V, V) $callback */
function uasort($array, $callback) {}

/** @template V @template R @param callable(V): R $callback @param V[] $array @return R[] */
function array_map($callback, $array) {}

/** @template V @template R @param V[] $array @param callable(R, V): R $callback @param R $initial @return R */
function array_reduce($array, $callback, $initial) {}

/** @template R @param callable(): R $callback @return R */
function call_user_func($callback) {}
/** @template R @param callable(): R $callback @return R */
function call_user_func_array($callback) {}
/** @template R @param callable(): R $callback @return R */
function forward_static_call($callback) {}
/** @template R @param callable(): R $callback @return R */
function forward_static_call_array($callback) {}

function ob_start(callable $callback) {}
function register_shutdown_function(callable $callback) {}
function register_tick_function(callable $callback) {}
function set_error_handler(callable $callback) {}
function set_exception_handler(callable $callback) {}
function spl_autoload_register(callable $callback) {}
function header_register_callback(callable $callback) {}

function array_walk_recursive($subject, callable $callback) {}
function iterator_apply($subject, callable $callback) {}
function pcntl_signal($subject, callable $callback) {}
function preg_replace_callback($subject, callable $callback) {}
function uksort($subject, callable $callback) {}

function unserialize($data) {}

// WordPress's hooks, since a plugin's repository does not hold them.
function add_action($hook, callable $callback) {}
function add_filter($hook, callable $callback) {}
function add_shortcode($hook, callable $callback) {}
function register_activation_hook($hook, callable $callback) {}
function register_deactivation_hook($hook, callable $callback) {}
function register_uninstall_hook($hook, callable $callback) {}
