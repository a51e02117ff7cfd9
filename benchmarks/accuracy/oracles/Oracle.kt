// A plugin for the Kotlin compiler. It writes what each function calls, as the compiler resolved it, to the
// file that the variable ORACLE_OUT names. ../README.md has the format.
@file:OptIn(ExperimentalCompilerApi::class, UnsafeDuringIrConstructionAPI::class)

import java.io.File
import org.jetbrains.kotlin.backend.common.extensions.*
import org.jetbrains.kotlin.compiler.plugin.*
import org.jetbrains.kotlin.config.CompilerConfiguration
import org.jetbrains.kotlin.ir.IrElement
import org.jetbrains.kotlin.ir.declarations.*
import org.jetbrains.kotlin.ir.expressions.*
import org.jetbrains.kotlin.ir.symbols.UnsafeDuringIrConstructionAPI
import org.jetbrains.kotlin.ir.types.*
import org.jetbrains.kotlin.ir.util.*
import org.jetbrains.kotlin.ir.visitors.*

class Oracle : CompilerPluginRegistrar() {
    override val pluginId = "oracle"
    override val supportsK2 = true

    override fun ExtensionStorage.registerExtensions(configuration: CompilerConfiguration) {
        IrGenerationExtension.registerExtension(object : IrGenerationExtension {
            override fun generate(moduleFragment: IrModuleFragment, pluginContext: IrPluginContext) =
                File(System.getenv("ORACLE_OUT")).writeText(Truth(moduleFragment).json())
        })
    }
}

class Truth(module: IrModuleFragment) {
    private val numbers = LinkedHashMap<IrFunction, Int>()
    private val classes = mutableListOf<IrClass>()
    private val pairs = listOf("calls", "dispatch", "tolerated").associateWith { mutableSetOf<String>() }

    init {
        module.files.forEach(::list)
        numbers.keys.forEach { read(it) }
    }

    private fun list(container: IrDeclarationContainer) {
        for (each in container.declarations) when (each) {
            is IrClass -> list(each.also(classes::add))
            is IrEnumEntry -> each.correspondingClass?.let { list(it.also(classes::add)) }
            is IrProperty -> each.getter?.let(::add)
            is IrFunction -> add(each)
        }
    }

    private fun add(function: IrFunction) {
        if (function.origin == IrDeclarationOrigin.DEFINED && !function.isExpect) numbers[function] = numbers.size
    }

    private fun written(function: IrSimpleFunction): List<IrSimpleFunction> =
        if (function.isFakeOverride) listOfNotNull(function.resolveFakeOverrideMaybeAbstract()) else listOf(function)

    private fun read(caller: IrFunction, code: IrElement = caller): Unit = code.acceptVoid(object : IrVisitorVoid() {
        // A tool may give the calls in a property's first value to that property, or to the constructor.
        override fun visitInstanceInitializerCall(expression: IrInstanceInitializerCall) {
            for (each in expression.classSymbol.owner.declarations) {
                if (each is IrAnonymousInitializer) each.acceptVoid(this)
                ((each as? IrProperty)?.backingField ?: each as? IrField)?.let { read(caller, it) }
            }
        }

        override fun visitElement(element: IrElement) = element.acceptChildrenVoid(this)

        override fun visitFunctionReference(expression: IrFunctionReference) {
            note("tolerated", caller, expression.symbol.owner)
            visitElement(expression)
        }

        override fun visitCall(expression: IrCall) {
            val callee = expression.symbol.owner
            // Getters, and the calls behind operators and loops, are not written as calls.
            val isWritten = code === caller && callee.correspondingPropertySymbol == null && expression.origin == null
            written(callee).forEach { note(if (isWritten) "calls" else "tolerated", caller, it) }
            callee.allOverridden().forEach { note("tolerated", caller, it) }
            val type = expression.dispatchReceiver?.type
            val receiver = type?.classOrNull?.owner ?: callee.parent as? IrClass
            if (type != null && receiver != null && expression.superQualifierSymbol == null) {
                val isOwn = receiver in classes && written(callee).any { it in numbers }
                overriders(callee, receiver).forEach { note(if (isWritten && isOwn) "dispatch" else "tolerated", caller, it) }
            }
            visitElement(expression)
        }
    })

    private fun overriders(callee: IrSimpleFunction, receiver: IrClass): List<IrSimpleFunction> =
        classes.filter { it.isSubclassOf(receiver) }
            .flatMap { it.simpleFunctions() }
            .filter { it.name == callee.name && callee in it.allOverridden() }
            .flatMap(::written)
            .filter { it.body != null }

    private fun note(kind: String, caller: IrFunction, callee: IrFunction) {
        numbers[callee]?.let { pairs.getValue(kind) += "[${numbers[caller]},$it]" }
    }

    private fun describe(function: IrFunction): String {
        val whole = (function as? IrSimpleFunction)?.correspondingPropertySymbol?.owner ?: function
        val name = if (function is IrConstructor) function.parentAsClass.name else (whole as IrDeclarationWithName).name
        val file = function.fileEntry
        val path = File(file.name).relativeTo(File("").absoluteFile)
        val marks = whole.annotations.map { it.startOffset }.filter { it >= 0 }
        val lines = listOf((marks + whole.startOffset).min(), function.endOffset).map { file.getLineNumber(it) + 1 }
        val ctor = function is IrConstructor
        return """{"name":"$name","qual":"${function.kotlinFqName}","ctor":$ctor,"spans":[["$path",${lines.joinToString()}]]}"""
    }

    fun json() = """{"functions":${numbers.keys.map(::describe)},"unjudged":[],""" +
        pairs.entries.joinToString(postfix = "}") { (kind, some) -> """"$kind":$some""" }
}
