"""What Kotlin, Scala, Swift and Dart share: static types that are mostly inferred, arguments that are named
or left out, lambdas that their context types, and members that are added from outside a class.

`lowering.py` and `declaring.py` build the facts, so a language only walks its grammar. `lookup.py` finds what
a name may mean, nearest first, and `fitting.py` says which of that takes the arguments.
"""
