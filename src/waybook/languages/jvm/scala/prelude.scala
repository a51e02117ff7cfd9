// The parts of Scala's standard library that give types to calls. A method of `Iterable` that keeps its
// receiver's kind gives `this.type`, and one that changes the items gives a `List`.

trait Iterable[A] {
  def head: A; def last: A; def headOption: Option[A]; def lastOption: Option[A]; def next(): A
  def max: A; def min: A; def sum: A; def maxBy(f: A => Any): A; def minBy(f: A => Any): A
  def size: Int; def length: Int; def isEmpty: Boolean; def nonEmpty: Boolean; def hasNext: Boolean
  def contains(a: Any): Boolean; def exists(f: A => Boolean): Boolean; def forall(f: A => Boolean): Boolean
  def count(f: A => Boolean): Int; def indexOf(a: Any*): Int; def indexWhere(f: A => Boolean): Int
  def find(f: A => Boolean): Option[A]; def foreach(f: A => Any): Unit; def mkString(a: Any*): String
  def tail: this.type; def init: this.type; def reverse: this.type; def distinct: this.type; def view: this.type
  def sorted: this.type; def sortBy(f: A => Any): this.type; def sortWith(f: (A, A) => Boolean): this.type
  def filter(f: A => Boolean): this.type; def filterNot(f: A => Boolean): this.type
  def withFilter(f: A => Boolean): this.type; def distinctBy(f: A => Any): this.type
  def take(n: Int): this.type; def drop(n: Int): this.type; def slice(a: Int, b: Int): this.type
  def takeRight(n: Int): this.type; def dropRight(n: Int): this.type; def updated(a: Any, b: Any): this.type
  def takeWhile(f: A => Boolean): this.type; def dropWhile(f: A => Boolean): this.type
  def ++(other: Any): this.type; def --(other: Any): this.type; def +(other: Any): this.type; def -(other: Any): this.type
  def :+(a: Any): this.type; def +:(a: Any): this.type; def +=(a: Any): this.type; def ++=(a: Any): this.type
  def partition(f: A => Boolean): (this.type, this.type); def span(f: A => Boolean): (this.type, this.type)
  def splitAt(n: Int): (this.type, this.type); def grouped(n: Int): Iterator[this.type]; def sliding(n: Int*): Iterator[this.type]
  def map[B](f: A => B): List[B]; def flatMap[B](f: A => Iterable[B]): List[B]; def collect[B](f: A => B): List[B]
  def collectFirst[B](f: A => B): Option[B]; def zip[B](other: Iterable[B]): List[(A, B)]; def zipWithIndex: List[(A, Int)]
  def groupBy[K](f: A => K): Map[K, List[A]]; def reduce(f: (A, A) => A): A; def reduceLeft(f: (A, A) => A): A
  def foldLeft[B](zero: B)(f: (B, A) => B): B; def foldRight[B](zero: B)(f: (A, B) => B): B
  def toList: List[A]; def toSeq: Seq[A]; def toVector: Vector[A]; def toIndexedSeq: IndexedSeq[A]; def toSet: Set[A]
  def toArray: Array[A]; def toBuffer: Buffer[A]; def toStream: Stream[A]; def iterator: Iterator[A]; def result(): List[A]
}
trait Iterator[A] extends Iterable[A] { def map[B](f: A => B): Iterator[B] }
trait Seq[A] extends Iterable[A] { def apply(index: Int): A; def lift(index: Int): Option[A]; def indices: Seq[Int]; def remove(index: Int): A }
trait IndexedSeq[A] extends Seq[A]
trait List[A] extends Seq[A] { def ::[B](a: B): List[B]; def :::(a: Any): List[A] }
trait Vector[A] extends IndexedSeq[A]
trait Stream[A] extends Seq[A]
trait Buffer[A] extends Seq[A]
class ListBuffer[A] extends Buffer[A]
class ArrayBuffer[A] extends Buffer[A]
class Queue[A] extends Seq[A] { def dequeue(): A }
trait Set[A] extends Iterable[A] { def apply(a: Any): Boolean; def map[B](f: A => B): Set[B] }
class HashSet[A] extends Set[A]
trait Map[K, V] extends Iterable[(K, V)] {
  def apply(key: K): V; def get(key: K): Option[V]; def remove(key: K): Option[V]; def getOrElse(key: K, other: Any): V
  def getOrElseUpdate(key: K, other: Any): V; def keys: Iterable[K]; def keySet: Set[K]; def values: Iterable[V]
  def mapValues[W](f: V => W): Map[K, W]; def filterKeys(f: K => Boolean): Map[K, V]; def toMap: Map[K, V]
}
class HashMap[K, V] extends Map[K, V]
type Traversable[A] = Iterable[A]
type TraversableOnce[A] = Iterable[A]
type IterableOnce[A] = Iterable[A]
type LazyList[A] = Stream[A]
type PartialFunction[A, B] = A => B
type Function0[R] = () => R
type Function1[A, R] = A => R
type Function2[A, B, R] = (A, B) => R
case class ::[A](head: A, tail: List[A]) extends List[A]
object Nil extends List[Nothing]
object Iterable { def apply[A](items: A*): Iterable[A]; def empty[A]: Iterable[A] }
object Iterator { def apply[A](items: A*): Iterator[A]; def empty[A]: Iterator[A]; def continually[A](a: A): Iterator[A] }
object Seq { def apply[A](items: A*): Seq[A]; def empty[A]: Seq[A] }
object List { def apply[A](items: A*): List[A]; def empty[A]: List[A] }
object Vector { def apply[A](items: A*): Vector[A]; def empty[A]: Vector[A] }
object Buffer { def apply[A](items: A*): Buffer[A]; def empty[A]: Buffer[A] }
object ListBuffer { def apply[A](items: A*): ListBuffer[A]; def empty[A]: ListBuffer[A] }
object ArrayBuffer { def apply[A](items: A*): ArrayBuffer[A]; def empty[A]: ArrayBuffer[A] }
object Set { def apply[A](items: A*): Set[A]; def empty[A]: Set[A] }
object Array { def apply[A](items: A*): Array[A]; def empty[A]: Array[A] }
object Map { def apply[K, V](items: (K, V)*): Map[K, V]; def empty[K, V]: Map[K, V] }
object HashMap { def apply[K, V](items: (K, V)*): HashMap[K, V]; def empty[K, V]: HashMap[K, V] }

trait Option[A] extends Iterable[A] {
  def get: A; def orNull: A; def getOrElse(other: Any): A; def orElse(other: Any): Option[A]; def isDefined: Boolean
  def map[B](f: A => B): Option[B]; def flatMap[B](f: A => Iterable[B]): Option[B]; def collect[B](f: A => B): Option[B]
  def fold[B](ifEmpty: B)(f: A => B): B; def toRight[L](left: L): Either[L, A]
}
case class Some[A](value: A) extends Option[A]
object None extends Option[Nothing]
object Option { def apply[A](value: A): Option[A]; def empty[A]: Option[A]; def when[A](test: Boolean)(value: A): Option[A] }
trait Either[L, R] {
  def map[B](f: R => B): Either[L, B]; def flatMap[B](f: R => Either[L, B]): Either[L, B]; def foreach(f: R => Any): Unit
  def fold[B](left: L => B, right: R => B): B; def getOrElse(other: Any): R; def toOption: Option[R]
}
case class Left[L, R](value: L) extends Either[L, R]
case class Right[L, R](value: R) extends Either[L, R]
trait Try[A] {
  def get: A; def getOrElse(other: Any): A; def toOption: Option[A]; def foreach(f: A => Any): Unit
  def map[B](f: A => B): Try[B]; def flatMap[B](f: A => Try[B]): Try[B]; def recover(f: Throwable => Any): Try[A]
}
case class Success[A](value: A) extends Try[A]
case class Failure[A](exception: Throwable) extends Try[A]
object Try { def apply[A](value: A): Try[A] }
trait Future[A] {
  def map[B](f: A => B): Future[B]; def flatMap[B](f: A => Future[B]): Future[B]; def foreach(f: A => Any): Unit
  def filter(f: A => Boolean): Future[A]; def onComplete(f: Try[A] => Any): Unit
  def recover(f: Throwable => Any): Future[A]; def recoverWith(f: Throwable => Any): Future[A]
}
object Future { def apply[A](value: A): Future[A]; def successful[A](value: A): Future[A] }
object Await { def result[A](future: Future[A], limit: Any): A }
object Using { def resource[R, A](resource: R)(f: R => A): A; def apply[R, A](resource: R)(f: R => A): Try[A] }

class StringOps extends Seq[Char] {
  def toInt: Int; def toLong: Long; def toDouble: Double; def stripMargin: String; def capitalize: String
  def stripPrefix(a: String): String; def stripSuffix(a: String): String; def *(n: Int): String
  def take(n: Int): String; def drop(n: Int): String; def tail: String; def reverse: String
  def filter(f: Char => Boolean): String; def takeWhile(f: Char => Boolean): String; def dropWhile(f: Char => Boolean): String
}
class RichInt {
  def toInt: Int; def toLong: Long; def toDouble: Double; def toFloat: Float; def toChar: Char; def toByte: Byte
  def toShort: Short; def to(end: Any): Seq[Int]; def until(end: Any): Seq[Int]; def max[A](a: A): A; def min[A](a: A): A
}
class JavaIterable[A] { def asScala: Seq[A] }

def identity[A](value: A): A
def locally[A](value: A): A
def println(a: Any*): Unit
def require(a: Any*): Unit
def assert(a: Any*): Unit
