// Prints what each method of the given files calls, as scalac's type checker resolves it.
// ../README.md has the format.
import scala.collection.mutable
import scala.tools.nsc.{Global, Settings}
import scala.tools.nsc.reporters.ConsoleReporter

object Oracle {
  def main(files: Array[String]): Unit = {
    val settings = new Settings
    settings.usejavacp.value = true
    settings.Yrangepos.value = true
    settings.nowarn.value = true
    settings.stopAfter.value = List("typer")
    val reporter = new ConsoleReporter(settings)
    val global = new Global(settings, reporter)
    val run = new global.Run
    run.compile(files.toList)
    if (reporter.hasErrors) sys.exit(1)
    import global._

    val methods = mutable.LinkedHashMap[Symbol, DefDef]()
    val classes = mutable.Buffer[Symbol]()
    def list(tree: Tree): Unit = tree match {
      case PackageDef(_, members) => members.foreach(list)
      case owner: ImplDef =>
        classes += (if (owner.symbol.isModule) owner.symbol.moduleClass else owner.symbol)
        owner.impl.body.foreach(list)
      case method: DefDef if method.pos.isOpaqueRange && !method.symbol.isSynthetic && !method.symbol.isAccessor =>
        if (!method.symbol.isPrimaryConstructor) methods(method.symbol) = method
      case _ =>
    }
    run.units.filterNot(_.isJava).foreach(unit => list(unit.body))
    val numbers = methods.keys.zipWithIndex.toMap
    val pairs = Seq("calls", "dispatch", "tolerated").map(_ -> mutable.Set[String]()).toMap

    // `items.map(show)` has become `items.map(x => show(x))`.
    val passed = methods.values.toList.flatMap(_.rhs.filter(_ => true)).collect {
      case Function(params, Apply(function, args)) if params.nonEmpty && !args.exists(_.pos.isOpaqueRange) &&
        args.map(_.symbol) == params.map(_.symbol) => treeInfo.dissectApplied(function).core
    }.toSet

    for ((caller, method) <- methods; tree <- method.rhs :: method.vparamss.flatten; use <- tree) use match {
      case named: RefTree if named.symbol != null && named.symbol.isMethod =>
        val callee = named.symbol
        def note(kind: String)(target: Symbol) = numbers.get(target).foreach(n => pairs(kind) += s"[${numbers(caller)},$n]")
        // The compiler adds implicit arguments and conversions, and the calls behind `for` and patterns.
        val name = callee.decodedName.toString
        val isWritten = named.pos.isOpaqueRange && !callee.isImplicit && !passed(named) &&
          (name == "apply" || new String(named.pos.source.content, named.pos.point, 1 max name.length min
            named.pos.source.length - named.pos.point) == name)
        note(if (isWritten) "calls" else "tolerated")(callee)
        callee.allOverriddenSymbols.foreach(note("tolerated"))
        named match {
          case Select(_: Super, _) =>
          case Select(receiver, _) if callee.owner.isClass =>
            val static = receiver.tpe.widen.typeSymbol
            val isOwn = isWritten && numbers.contains(callee) && classes.contains(static)
            for (cls <- classes if cls.isSubClass(if (classes.contains(static)) static else callee.owner)) {
              val runs = callee.matchingSymbol(cls.thisType)
              if (runs != NoSymbol && !runs.isDeferred) note(if (isOwn) "dispatch" else "tolerated")(runs)
            }
          case _ =>
        }
      case _ =>
    }

    def quoted(text: String) = "\"" + text.replace("\\", "\\\\") + "\""
    val functions = methods.map { case (symbol, tree) =>
      val lines = Seq(tree.pos.start, tree.pos.end - 1).map(tree.pos.source.offsetToLine(_) + 1)
      val name = quoted((if (symbol.isConstructor) symbol.owner else symbol).decodedName.toString)
      val span = s"[${quoted(tree.pos.source.file.path)},${lines.mkString(",")}]"
      s"""{"name":$name,"qual":${quoted(symbol.fullNameString)},"ctor":${symbol.isConstructor},"spans":[$span]}"""
    }
    val lists = pairs.map { case (kind, some) => s""""$kind":[${some.mkString(",")}]""" }
    println(s"""{"functions":[${functions.mkString(",")}],"unjudged":[],${lists.mkString(",")}}""")
  }
}
