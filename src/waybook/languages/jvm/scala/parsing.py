"""How Scala is laid out."""

from __future__ import annotations

from typing import Final

import tree_sitter_scala
from tree_sitter import Language

from waybook.languages.repair import Layout, Syntax

_LAYOUT: Final = Layout(
    string=rb'''"""[\s\S]*?"{3,}|"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])\'''',
    opens=rb"(?:[{:=]|=>)\Z",
    continues=rb"[{:=.]|(?:else|catch|finally|extends|with|yield|end)\b",
    annotation=rb"@",
    end=b"",
)
SYNTAX: Final = Syntax(Language(tree_sitter_scala.language()), _LAYOUT)
