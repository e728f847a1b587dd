package workload

import com.fasterxml.jackson.module.kotlin.jacksonObjectMapper
import com.fasterxml.jackson.module.kotlin.readValue
import com.github.ajalt.clikt.core.CliktCommand
import com.github.ajalt.clikt.parameters.options.option
import com.github.ajalt.clikt.parameters.options.required

data class Status(val words: List<String>)

/** Prints the field of a JSON object that an option names. */
class Show : CliktCommand() {
    private val key by option().required()

    override fun run() {
        val fields: Map<String, Status> = jacksonObjectMapper().readValue("""{"text": {"words": ["workload", "done"]}}""")
        echo(fields.getValue(key).words.joinToString(" "))
    }
}

fun main(args: Array<String>) = Show().main(args)
