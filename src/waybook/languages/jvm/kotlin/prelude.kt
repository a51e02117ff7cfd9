// The parts of Kotlin's standard library, of coroutines and of Compose's runtime that give types to calls.
// Collections are Java's. Overloads that agree in their lambdas and results are one function here.

typealias MutableIterable<E> = Iterable<E>
typealias MutableIterator<E> = Iterator<E>
typealias MutableCollection<E> = Collection<E>
typealias MutableList<E> = List<E>
typealias MutableSet<E> = Set<E>
typealias MutableMap<K, V> = Map<K, V>

class KClass<T>(val java: Class<T>, val simpleName: String, val qualifiedName: String)
class Pair<A, B>(val first: A, val second: B)
class Triple<A, B, C>(val first: A, val second: B, val third: C)
class IndexedValue<T>(val index: Int, val value: T)
class IntRange(val first: Int, val last: Int, val start: Int, val endInclusive: Int) : Iterable<Int>
interface Sequence<T> : Iterable<T>
interface Lazy<T> {
    val value: T
    fun getValue(a: Any, b: Any): T
}
class Result<T> {
    fun getOrNull(): T
    fun getOrThrow(): T
    fun getOrDefault(other: T): T
    fun getOrElse(f: (Throwable) -> T): T
    fun exceptionOrNull(): Throwable
    fun onSuccess(f: (T) -> Unit): Result<T>
    fun onFailure(f: (Throwable) -> Unit): Result<T>
    fun recover(f: (Throwable) -> T): Result<T>
    fun <R> map(f: (T) -> R): Result<R>
    fun <R> mapCatching(f: (T) -> R): Result<R>
    fun <R> fold(onSuccess: (T) -> R, onFailure: (Throwable) -> R): R
}
class MatchResult(val value: String, val groupValues: List<String>, val range: IntRange)
class Regex {
    fun find(vararg a: Any): MatchResult
    fun matchEntire(a: Any): MatchResult
    fun findAll(vararg a: Any): Sequence<MatchResult>
    fun replace(a: Any, f: (MatchResult) -> Any): String
}

fun <T, R> T.let(block: (T) -> R): R
fun <T, R> T.run(block: T.() -> R): R
fun <T> T.apply(block: T.() -> Unit): T
fun <T> T.also(block: (T) -> Unit): T
fun <T> T.takeIf(block: (T) -> Boolean): T
fun <T> T.takeUnless(block: (T) -> Boolean): T
fun <T, R> T.use(block: (T) -> R): R
fun <T, R> T.withLock(block: () -> R): R
fun <T, R> T.runCatching(block: T.() -> R): Result<R>
fun <A, B> A.to(that: B): Pair<A, B>
fun <R> run(block: () -> R): R
fun <R> runCatching(block: () -> R): Result<R>
fun <T, R> with(receiver: T, block: T.() -> R): R
fun <R> synchronized(lock: Any, block: () -> R): R
fun <T> lazy(vararg mode: Any, initializer: () -> T): Lazy<T>
fun repeat(times: Int, action: (Int) -> Unit)
fun require(value: Boolean, message: () -> Any = {})
fun check(value: Boolean, message: () -> Any = {})
fun <T> requireNotNull(value: T, message: () -> Any = {}): T
fun <T> checkNotNull(value: T, message: () -> Any = {}): T
fun <T> assertNotNull(actual: T, message: String = ""): T
fun error(message: Any): Nothing
fun println(message: Any = "")
fun print(message: Any)
fun <T> minOf(a: T, vararg b: T): T
fun <T> maxOf(a: T, vararg b: T): T
val <T> T.javaClass: Class<T>
val <T> Class<T>.kotlin: KClass<T>

fun <T> listOf(vararg items: T): List<T>
fun <T> listOfNotNull(vararg items: T): List<T>
fun <T> mutableListOf(vararg items: T): List<T>
fun <T> arrayListOf(vararg items: T): ArrayList<T>
fun <T> emptyList(): List<T>
fun <T> List(size: Int, init: (Int) -> T): List<T>
fun <T> MutableList(size: Int, init: (Int) -> T): List<T>
fun <T> buildList(vararg size: Int, block: List<T>.() -> Unit): List<T>
fun <T> setOf(vararg items: T): Set<T>
fun <T> mutableSetOf(vararg items: T): Set<T>
fun <T> hashSetOf(vararg items: T): HashSet<T>
fun <T> linkedSetOf(vararg items: T): LinkedHashSet<T>
fun <T> sortedSetOf(vararg items: T): TreeSet<T>
fun <T> emptySet(): Set<T>
fun <T> buildSet(vararg size: Int, block: Set<T>.() -> Unit): Set<T>
fun <K, V> mapOf(vararg pairs: Pair<K, V>): Map<K, V>
fun <K, V> mutableMapOf(vararg pairs: Pair<K, V>): Map<K, V>
fun <K, V> hashMapOf(vararg pairs: Pair<K, V>): HashMap<K, V>
fun <K, V> linkedMapOf(vararg pairs: Pair<K, V>): LinkedHashMap<K, V>
fun <K, V> emptyMap(): Map<K, V>
fun <K, V> buildMap(vararg size: Int, block: Map<K, V>.() -> Unit): Map<K, V>
fun <T> arrayOf(vararg items: T): Array<T>
fun <T> arrayOfNulls(size: Int): Array<T>
fun <T> emptyArray(): Array<T>
fun <T> Array(size: Int, init: (Int) -> T): Array<T>
fun ByteArray(vararg a: Any): ByteArray
fun CharArray(vararg a: Any): CharArray
fun IntArray(vararg a: Any): IntArray
fun LongArray(vararg a: Any): LongArray
fun byteArrayOf(vararg a: Any): ByteArray
fun intArrayOf(vararg a: Any): IntArray
fun <T> sequenceOf(vararg items: T): Sequence<T>
fun <T> generateSequence(seed: T, next: (T) -> T): Sequence<T>
fun <T> compareBy(vararg selector: (T) -> Any): Comparator<T>
fun buildString(vararg size: Int, block: StringBuilder.() -> Unit): String

val <T> Collection<T>.size: Int
val <T> Collection<T>.indices: IntRange
val <T> List<T>.lastIndex: Int
fun <T> Iterable<T>.first(f: (T) -> Boolean = {}): T
fun <T> Iterable<T>.firstOrNull(f: (T) -> Boolean = {}): T
fun <T> Iterable<T>.last(f: (T) -> Boolean = {}): T
fun <T> Iterable<T>.lastOrNull(f: (T) -> Boolean = {}): T
fun <T> Iterable<T>.single(f: (T) -> Boolean = {}): T
fun <T> Iterable<T>.singleOrNull(f: (T) -> Boolean = {}): T
fun <T> Iterable<T>.find(f: (T) -> Boolean): T
fun <T> Iterable<T>.findLast(f: (T) -> Boolean): T
fun <T> Iterable<T>.random(vararg a: Any): T
fun <T> Iterable<T>.elementAt(index: Int): T
fun <T> Iterable<T>.getOrNull(index: Int): T
fun <T> Iterable<T>.getOrElse(index: Int, f: (Int) -> T): T
fun <T> Iterable<T>.removeAt(index: Int): T
fun <T> Iterable<T>.removeFirstOrNull(): T
fun <T> Iterable<T>.removeLastOrNull(): T
fun <T> Iterable<T>.minBy(f: (T) -> Any): T
fun <T> Iterable<T>.maxBy(f: (T) -> Any): T
fun <T> Iterable<T>.minByOrNull(f: (T) -> Any): T
fun <T> Iterable<T>.maxByOrNull(f: (T) -> Any): T
fun <T> Iterable<T>.minOrNull(): T
fun <T> Iterable<T>.maxOrNull(): T
fun <T> Iterable<T>.reduce(f: (T, T) -> T): T
fun <T> Iterable<T>.reduceOrNull(f: (T, T) -> T): T
fun <T> Iterable<T>.any(f: (T) -> Boolean = {}): Boolean
fun <T> Iterable<T>.all(f: (T) -> Boolean): Boolean
fun <T> Iterable<T>.none(f: (T) -> Boolean = {}): Boolean
fun <T> Iterable<T>.removeAll(f: (T) -> Boolean): Boolean
fun <T> Iterable<T>.retainAll(f: (T) -> Boolean): Boolean
fun <T> Iterable<T>.isNotEmpty(): Boolean
fun <T> Iterable<T>.isNullOrEmpty(): Boolean
fun <T> Iterable<T>.count(f: (T) -> Boolean = {}): Int
fun <T> Iterable<T>.indexOfFirst(f: (T) -> Boolean): Int
fun <T> Iterable<T>.indexOfLast(f: (T) -> Boolean): Int
fun <T> Iterable<T>.forEach(f: (T) -> Unit)
fun <T> Iterable<T>.forEachIndexed(f: (Int, T) -> Unit)
fun <T> Iterable<T>.sortBy(f: (T) -> Any)
fun <T> Iterable<T>.sortByDescending(f: (T) -> Any)
fun <T> Iterable<T>.plusAssign(other: Any)
fun <T> Iterable<T>.onEach(f: (T) -> Unit): List<T>
fun <T> Iterable<T>.filter(f: (T) -> Boolean): List<T>
fun <T> Iterable<T>.filterNot(f: (T) -> Boolean): List<T>
fun <T> Iterable<T>.filterIndexed(f: (Int, T) -> Boolean): List<T>
fun <T> Iterable<T>.filterNotNull(): List<T>
fun <R> Iterable<*>.filterIsInstance(): List<R>
fun <T> Iterable<T>.takeWhile(f: (T) -> Boolean): List<T>
fun <T> Iterable<T>.dropWhile(f: (T) -> Boolean): List<T>
fun <T> Iterable<T>.dropLastWhile(f: (T) -> Boolean): List<T>
fun <T> Iterable<T>.sortedBy(f: (T) -> Any): List<T>
fun <T> Iterable<T>.sortedByDescending(f: (T) -> Any): List<T>
fun <T> Iterable<T>.sortedWith(comparator: Comparator<T>): List<T>
fun <T> Iterable<T>.distinctBy(f: (T) -> Any): List<T>
fun <T> Iterable<T>.ifEmpty(f: () -> Any): List<T>
fun <T> Iterable<T>.take(n: Int): List<T>
fun <T> Iterable<T>.takeLast(n: Int): List<T>
fun <T> Iterable<T>.drop(n: Int): List<T>
fun <T> Iterable<T>.dropLast(n: Int): List<T>
fun <T> Iterable<T>.slice(a: Any): List<T>
fun <T> Iterable<T>.plus(other: Any): List<T>
fun <T> Iterable<T>.minus(other: Any): List<T>
fun <T> Iterable<T>.sorted(): List<T>
fun <T> Iterable<T>.shuffled(): List<T>
fun <T> Iterable<T>.reversed(): List<T>
fun <T> Iterable<T>.asReversed(): List<T>
fun <T> Iterable<T>.distinct(): List<T>
fun <T> Iterable<T>.orEmpty(): List<T>
fun <T> Iterable<T>.toList(): List<T>
fun <T> Iterable<T>.asList(): List<T>
fun <T> Iterable<T>.toMutableList(): List<T>
fun <T> Iterable<T>.toSet(): Set<T>
fun <T> Iterable<T>.toMutableSet(): Set<T>
fun <T> Iterable<T>.toHashSet(): Set<T>
fun <T> Iterable<T>.toSortedSet(): Set<T>
fun <T> Iterable<T>.toTypedArray(): Array<T>
fun <T> Iterable<T>.copyOf(vararg a: Int): Array<T>
fun <T> Iterable<T>.asIterable(): Iterable<T>
fun <T> Iterable<T>.asSequence(): Sequence<T>
fun <T> Iterator<T>.asSequence(): Sequence<T>
fun <T> Iterable<T>.withIndex(): List<IndexedValue<T>>
fun <T> Iterable<T>.chunked(size: Int): List<List<T>>
fun <T> Iterable<T>.windowed(vararg a: Any): List<List<T>>
fun <T> Iterable<T>.zipWithNext(): List<Pair<T, T>>
fun <T> Iterable<T>.partition(f: (T) -> Boolean): Pair<List<T>, List<T>>
fun <T> Iterable<Iterable<T>>.flatten(): List<T>
fun <T, R> Iterable<T>.map(f: (T) -> R): List<R>
fun <T, R> Iterable<T>.mapNotNull(f: (T) -> R): List<R>
fun <T, R> Iterable<T>.mapIndexed(f: (Int, T) -> R): List<R>
fun <T, R> Iterable<T>.mapIndexedNotNull(f: (Int, T) -> R): List<R>
fun <T, R> Iterable<T>.flatMap(f: (T) -> Iterable<R>): List<R>
fun <T, C> Iterable<T>.mapTo(to: C, f: (T) -> Any): C
fun <T, C> Iterable<T>.flatMapTo(to: C, f: (T) -> Any): C
fun <T, C> Iterable<T>.filterTo(to: C, f: (T) -> Any): C
fun <T, R> Iterable<T>.firstNotNullOf(f: (T) -> R): R
fun <T, R> Iterable<T>.firstNotNullOfOrNull(f: (T) -> R): R
fun <T, R> Iterable<T>.sumOf(f: (T) -> R): R
fun <T, R> Iterable<T>.maxOf(f: (T) -> R): R
fun <T, R> Iterable<T>.minOf(f: (T) -> R): R
fun <T, R> Iterable<T>.maxOfOrNull(f: (T) -> R): R
fun <T, R> Iterable<T>.minOfOrNull(f: (T) -> R): R
fun <T, R> Iterable<T>.fold(initial: R, f: (R, T) -> R): R
fun <T, R> Iterable<T>.foldRight(initial: R, f: (T, R) -> R): R
fun <T, R> Iterable<T>.zip(other: Iterable<R>): List<Pair<T, R>>
fun <T, R, V> Iterable<T>.zip(other: Iterable<R>, f: (T, R) -> V): List<V>
fun <T, K> Iterable<T>.groupBy(f: (T) -> K): Map<K, List<T>>
fun <T, K, V> Iterable<T>.groupBy(key: (T) -> K, value: (T) -> V): Map<K, List<V>>
fun <T, K> Iterable<T>.associateBy(f: (T) -> K): Map<K, T>
fun <T, K, V> Iterable<T>.associateBy(key: (T) -> K, value: (T) -> V): Map<K, V>
fun <T, V> Iterable<T>.associateWith(f: (T) -> V): Map<T, V>
fun <T, K, V> Iterable<T>.associate(f: (T) -> Pair<K, V>): Map<K, V>
fun <K, V> Iterable<Pair<K, V>>.toMap(): Map<K, V>
fun <T> Iterable<T>.joinToString(
    separator: Any = "", prefix: Any = "", postfix: Any = "", limit: Int = 0, transform: (T) -> Any = {},
): String
fun <T, A> Iterable<T>.joinTo(
    buffer: A, separator: Any = "", prefix: Any = "", postfix: Any = "", transform: (T) -> Any = {},
): A

val <K, V> Map<K, V>.size: Int
val <K, V> Map<K, V>.keys: Set<K>
val <K, V> Map<K, V>.values: Collection<V>
val <K, V> Map<K, V>.entries: Set<Map.Entry<K, V>>
fun <K, V> Map<K, V>.iterator(): Iterator<Map.Entry<K, V>>
fun <K, V> Map<K, V>.getValue(key: K): V
fun <K, V> Map<K, V>.getOrPut(key: K, f: () -> V): V
fun <K, V> Map<K, V>.getOrElse(key: K, f: () -> V): V
fun <K, V> Map<K, V>.set(key: K, value: V)
fun <K, V> Map<K, V>.forEach(f: (Map.Entry<K, V>) -> Unit)
fun <K, V> Map<K, V>.any(f: (Map.Entry<K, V>) -> Boolean): Boolean
fun <K, V> Map<K, V>.all(f: (Map.Entry<K, V>) -> Boolean): Boolean
fun <K, V> Map<K, V>.filter(f: (Map.Entry<K, V>) -> Boolean): Map<K, V>
fun <K, V> Map<K, V>.filterNot(f: (Map.Entry<K, V>) -> Boolean): Map<K, V>
fun <K, V> Map<K, V>.filterKeys(f: (K) -> Boolean): Map<K, V>
fun <K, V> Map<K, V>.filterValues(f: (V) -> Boolean): Map<K, V>
fun <K, V> Map<K, V>.plus(other: Any): Map<K, V>
fun <K, V> Map<K, V>.minus(other: Any): Map<K, V>
fun <K, V> Map<K, V>.orEmpty(): Map<K, V>
fun <K, V> Map<K, V>.toMap(): Map<K, V>
fun <K, V> Map<K, V>.toMutableMap(): Map<K, V>
fun <K, V> Map<K, V>.toList(): List<Pair<K, V>>
fun <K, V> Map<K, V>.asSequence(): Sequence<Map.Entry<K, V>>
fun <K, V, R> Map<K, V>.map(f: (Map.Entry<K, V>) -> R): List<R>
fun <K, V, R> Map<K, V>.mapNotNull(f: (Map.Entry<K, V>) -> R): List<R>
fun <K, V, R> Map<K, V>.flatMap(f: (Map.Entry<K, V>) -> Iterable<R>): List<R>
fun <K, V, R> Map<K, V>.mapKeys(f: (Map.Entry<K, V>) -> R): Map<R, V>
fun <K, V, R> Map<K, V>.mapValues(f: (Map.Entry<K, V>) -> R): Map<K, R>

val CharSequence.length: Int
val CharSequence.lastIndex: Int
val CharSequence.indices: IntRange
val Char.code: Int
fun CharSequence.get(index: Int): Char
fun CharSequence.first(): Char
fun CharSequence.last(): Char
fun CharSequence.iterator(): Iterator<Char>
fun CharSequence.forEach(f: (Char) -> Unit)
fun CharSequence.any(f: (Char) -> Boolean): Boolean
fun CharSequence.all(f: (Char) -> Boolean): Boolean
fun CharSequence.isNotEmpty(): Boolean
fun CharSequence.isNotBlank(): Boolean
fun CharSequence.isNullOrEmpty(): Boolean
fun CharSequence.isNullOrBlank(): Boolean
fun CharSequence.orEmpty(): String
fun CharSequence.ifEmpty(f: () -> Any): String
fun CharSequence.ifBlank(f: () -> Any): String
fun CharSequence.take(n: Int): String
fun CharSequence.takeLast(n: Int): String
fun CharSequence.drop(n: Int): String
fun CharSequence.dropLast(n: Int): String
fun CharSequence.trimStart(vararg a: Any): String
fun CharSequence.trimEnd(vararg a: Any): String
fun CharSequence.trimIndent(): String
fun CharSequence.trimMargin(vararg a: Any): String
fun CharSequence.lowercase(vararg a: Any): String
fun CharSequence.uppercase(vararg a: Any): String
fun CharSequence.padStart(vararg a: Any): String
fun CharSequence.padEnd(vararg a: Any): String
fun CharSequence.removePrefix(a: Any): String
fun CharSequence.removeSuffix(a: Any): String
fun CharSequence.removeSurrounding(vararg a: Any): String
fun CharSequence.substringBefore(vararg a: Any): String
fun CharSequence.substringAfter(vararg a: Any): String
fun CharSequence.substringBeforeLast(vararg a: Any): String
fun CharSequence.substringAfterLast(vararg a: Any): String
fun CharSequence.replaceFirstChar(f: (Char) -> Any): String
fun CharSequence.toRegex(vararg a: Any): Regex
fun CharSequence.toByteArray(vararg a: Any): ByteArray
fun CharSequence.encodeToByteArray(): ByteArray
fun CharSequence.toInt(vararg a: Int): Int
fun CharSequence.toIntOrNull(): Int
fun CharSequence.toLong(vararg a: Int): Long
fun CharSequence.toDouble(): Double
fun CharSequence.toBoolean(): Boolean
fun Number.toInt(): Int
fun Number.toLong(): Long
fun Number.toShort(): Short
fun Number.toByte(): Byte
fun Number.toChar(): Char
fun Number.toFloat(): Float
fun Number.toDouble(): Double
fun Number.toString(vararg radix: Int): String
fun Number.rangeTo(other: Any): IntRange
fun Number.until(other: Any): IntRange
fun Number.downTo(other: Any): IntRange
fun IntRange.step(step: Int): IntRange
fun <T : Number> T.and(other: Any): T
fun <T : Number> T.or(other: Any): T
fun <T : Number> T.xor(other: Any): T
fun <T : Number> T.shl(other: Any): T
fun <T : Number> T.shr(other: Any): T
fun <T : Number> T.ushr(other: Any): T
fun <T : Number> T.coerceIn(vararg a: Any): T
fun <T : Number> T.coerceAtLeast(other: Any): T
fun <T : Number> T.coerceAtMost(other: Any): T

interface CoroutineScope
interface Deferred<T> {
    fun await(): T
}
interface FlowCollector<T> {
    fun emit(value: T)
}
interface Flow<T>
interface SharedFlow<T> : Flow<T>
interface StateFlow<T> : SharedFlow<T> {
    val value: T
}
interface MutableSharedFlow<T> : SharedFlow<T>, FlowCollector<T>
interface MutableStateFlow<T> : StateFlow<T>, MutableSharedFlow<T>
fun <T> MutableStateFlow(value: T): MutableStateFlow<T>
fun <T> flowOf(vararg items: T): Flow<T>
fun <T> flow(block: FlowCollector<T>.() -> Unit): Flow<T>
fun <A, B, R> combine(a: Flow<A>, b: Flow<B>, f: (A, B) -> R): Flow<R>
fun <A, B, C, R> combine(a: Flow<A>, b: Flow<B>, c: Flow<C>, f: (A, B, C) -> R): Flow<R>
fun <A, B, R> Flow<A>.combine(b: Flow<B>, f: (A, B) -> R): Flow<R>
fun <T, R> Flow<T>.map(f: (T) -> R): Flow<R>
fun <T, R> Flow<T>.mapLatest(f: (T) -> R): Flow<R>
fun <T, R> Flow<T>.mapNotNull(f: (T) -> R): Flow<R>
fun <T, R> Flow<T>.flatMapLatest(f: (T) -> Flow<R>): Flow<R>
fun <T> Flow<T>.filter(f: (T) -> Boolean): Flow<T>
fun <T> Flow<T>.onEach(f: (T) -> Unit): Flow<T>
fun <T> Flow<T>.onStart(f: FlowCollector<T>.() -> Unit): Flow<T>
fun <T> Flow<T>.catch(f: FlowCollector<T>.(Throwable) -> Unit): Flow<T>
fun <T> Flow<T>.flowOn(context: Any): Flow<T>
fun <T> Flow<T>.filterNotNull(): Flow<T>
fun <T> Flow<T>.distinctUntilChanged(): Flow<T>
fun <T> Flow<T>.stateIn(scope: Any, started: Any = 0, initialValue: Any = 0): StateFlow<T>
fun <T> Flow<T>.first(f: (T) -> Boolean = {}): T
fun <T> Flow<T>.firstOrNull(f: (T) -> Boolean = {}): T
fun <T> Flow<T>.toList(): List<T>
fun <T> Flow<T>.collect(f: (T) -> Unit = {})
fun <T> Flow<T>.collectLatest(f: (T) -> Unit)
fun <T> MutableStateFlow<T>.update(f: (T) -> T)
fun <T> MutableStateFlow<T>.asStateFlow(): StateFlow<T>
fun <T> runBlocking(vararg context: Any, block: CoroutineScope.() -> T): T
fun <T> withContext(context: Any, block: CoroutineScope.() -> T): T
fun <T> withTimeout(time: Any, block: CoroutineScope.() -> T): T
fun <T> coroutineScope(block: CoroutineScope.() -> T): T
fun <T> CoroutineScope.async(vararg context: Any, block: CoroutineScope.() -> T): Deferred<T>

interface State<T> {
    val value: T
    fun getValue(a: Any, b: Any): T
}
interface MutableState<T> : State<T>
fun <T> mutableStateOf(value: T): MutableState<T>
fun <T> derivedStateOf(f: () -> T): State<T>
fun <T> rememberUpdatedState(value: T): State<T>
fun <T> remember(vararg keys: Any, calculation: () -> T): T
fun <T> rememberSaveable(vararg keys: Any, init: () -> T): T
fun <T> Flow<T>.collectAsState(initial: Any = 0): State<T>
fun <T> Flow<T>.collectAsStateWithLifecycle(initialValue: Any = 0): State<T>
