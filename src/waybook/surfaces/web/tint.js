// Splits source into comments, strings, keywords and words. It is only colour, so one rough rule serves all languages.

const KEYWORDS = new Set(
  `abstract and as assert async await break case catch class const constexpr continue def default defer delete do elif
  else elsif end enum except export extends extern false False final finally fn for foreach from func function if impl
  implements import in inline interface is lambda let match mod module mut namespace new nil None not null nullptr or
  override package pass private protected pub public raise return self static struct super switch template this throw
  throws trait true True try typedef typename unless use using var virtual void while with yield`.split(/\s+/),
);
const HASH = /#.*/.source;
const SLASHES = /\/\/.*|\/\*[^]*?(?:\*\/|$)/.source;
const QUOTED = /"""[^]*?(?:"""|$)|"(?:\\.|[^"\\\n])*"/.source;
const APOSTROPHES = /'''[^]*?(?:'''|$)|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`/.source;
const CHARACTER = /'(?:\\[^'\n]+|\\'|[^'\\\n])'/.source;
const HASH_COMMENTS = new Set(["python", "ruby", "r"]);
const CHARACTER_LITERALS = new Set(["c", "cpp", "csharp", "java", "rust"]);
const PROSE = new Set(["markdown", "restructuredtext"]);

/** For each line, a list of `[text, tone]`. */
export function tinted(text, language) {
  if (PROSE.has(language)) return text.split("\n").map((line) => [[line, ""]]);
  const comment = HASH_COMMENTS.has(language) ? HASH : SLASHES;
  const single = CHARACTER_LITERALS.has(language) ? CHARACTER : APOSTROPHES;
  const tokens = new RegExp(`(${comment})|(${QUOTED}|${single})|([\\p{L}\\p{N}_$]+)|\\s+|[^]`, "gu");
  const lines = [[]];
  for (const [token, isComment, isString, isWord] of text.matchAll(tokens)) {
    const tone = isComment ? "comment" : isString ? "string" : !isWord ? "" : KEYWORDS.has(token) ? "keyword" : "word";
    token.split("\n").forEach((piece, at) => {
      if (at) lines.push([]);
      lines.at(-1).push([piece, tone]);
    });
  }
  return lines;
}
