// The parts of Swift's standard library, and of SwiftUI, that give types to calls.

struct `Any` {}
struct `Void` {}
struct Bool {}
struct Number {}  // a literal, of any numeric type
struct Character {}
enum Optional<Wrapped> {
    func map<U>(_ f: (Wrapped) -> U) -> U {}
    func flatMap<U>(_ f: (Wrapped) -> U) -> U {}
}
enum Result<Success, Failure> {
    case success(Success)
    case failure(Failure)
    func get() -> Success {}
    func map<U>(_ f: (Success) -> U) -> Result<U, Failure> {}
    func mapError<U>(_ f: (Failure) -> U) -> Result<Success, U> {}
    func flatMap<U>(_ f: (Success) -> Result<U, Failure>) -> Result<U, Failure> {}
}
protocol Sequence<Element> {
    var first: Element { get }
    var last: Element { get }
    var count: Int { get }
    var isEmpty: Bool { get }
    var lazy: Self { get }
    var indices: Range<Int> { get }
    func first(where f: (Element) -> Bool) -> Element
    func last(where f: (Element) -> Bool) -> Element
    func min(by f: (Element, Element) -> Bool = 0) -> Element
    func max(by f: (Element, Element) -> Bool = 0) -> Element
    func randomElement() -> Element
    func removeFirst() -> Element
    func removeLast() -> Element
    func popLast() -> Element
    func remove(at index: Any) -> Element
    func append(_ item: Element)
    func append(contentsOf items: Self)
    func insert(_ item: Element, at index: Any = 0)
    func contains(_ item: Element) -> Bool
    func contains(where f: (Element) -> Bool) -> Bool
    func allSatisfy(_ f: (Element) -> Bool) -> Bool
    func firstIndex(where f: (Element) -> Bool) -> Int
    func lastIndex(where f: (Element) -> Bool) -> Int
    func removeAll(where f: (Element) -> Bool)
    func forEach(_ f: (Element) -> Void)
    func sort(by f: (Element, Element) -> Bool)
    func sorted(by f: (Element, Element) -> Bool = 0) -> [Element]
    func filter(_ f: (Element) -> Bool) -> Self
    func prefix(_ count: Any) -> Self
    func prefix(while f: (Element) -> Bool) -> Self
    func suffix(_ count: Any) -> Self
    func drop(while f: (Element) -> Bool) -> Self
    func dropFirst(_ count: Any = 0) -> Self
    func dropLast(_ count: Any = 0) -> Self
    func reversed() -> [Element]
    func shuffled() -> [Element]
    func enumerated() -> [(offset: Int, element: Element)]
    func joined(separator: Any = 0) -> String
    func map<U>(_ f: (Element) -> U) -> [U]
    func compactMap<U>(_ f: (Element) -> U) -> [U]
    func flatMap<U>(_ f: (Element) -> [U]) -> [U]
    func reduce<U>(_ initial: U, _ f: (U, Element) -> U) -> U
    func reduce<U>(into initial: U, _ f: (U, Element) -> Void) -> U
}
protocol Collection<Element>: Sequence<Element> {}
protocol BidirectionalCollection<Element>: Collection<Element> {}
protocol RandomAccessCollection<Element>: BidirectionalCollection<Element> {}
protocol RangeReplaceableCollection<Element>: Collection<Element> {}
protocol StringProtocol: BidirectionalCollection<Character> {}
struct Array<Element>: RandomAccessCollection<Element>, RangeReplaceableCollection<Element> {
    init(_ items: Sequence<Element>) {}
    init(repeating item: Element, count: Any) {}
    subscript(index: Int) -> Element {}
    subscript(range: Range<Any>) -> [Element] {}
}
typealias ArraySlice<Element> = Array<Element>
struct Range<Bound>: Collection<Bound> {}
struct Set<Element>: Collection<Element> {
    init(_ items: Sequence<Element>) {}
}
struct Dictionary<Key, Value>: Collection<(key: Key, value: Value)> {
    var keys: [Key] {}
    var values: [Value] {}
    subscript(key: Any, default other: Any = 0) -> Value {}
    func removeValue(forKey key: Any) -> Value {}
    func mapValues<U>(_ f: (Value) -> U) -> [Key: U] {}
    func compactMapValues<U>(_ f: (Value) -> U) -> [Key: U] {}
}
struct String: StringProtocol, RangeReplaceableCollection<Character> {
    func lowercased() -> String {}
    func uppercased() -> String {}
    func trimmingCharacters(in set: Any) -> String {}
    func replacingOccurrences(of a: Any, with b: Any, options: Any = 0) -> String {}
    func components(separatedBy a: Any) -> [String] {}
    func split(separator: Any, maxSplits: Any = 0, omittingEmptySubsequences: Any = 0) -> [String] {}
}
func zip<A, B>(_ a: Sequence<A>, _ b: Sequence<B>) -> [(A, B)] {}
func min<T>(_ a: T, _ b: T...) -> T {}
func max<T>(_ a: T, _ b: T...) -> T {}
func type<T>(of value: T) -> T.Type {}
func XCTUnwrap<T>(_ value: T, _ message: Any = 0) -> T {}

struct ForEach<Item> {
    init(_ data: Sequence<Item>, id: Any = 0, content: (Item) -> Any) {}
}
