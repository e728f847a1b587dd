package workload

import io.circe.parser.decode
import scopt.OParser

/** Prints the field of a JSON object that an option names. */
object Main {
  def main(args: Array[String]): Unit = {
    val option = OParser.builder[String].opt[String]("key").action((key, _) => key)
    val key = OParser.parse(option, args, "").get
    val fields = decode[Map[String, List[String]]]("""{"text": ["workload", "done"]}""")
    println(fields.map(_(key).mkString(" ")))
  }
}
